import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import execa from "execa";
import { parse } from "yaml";
import { GIT_IDENTITY, Project, scratchFolder } from "../support/project";
import { scenario } from "../support/scenario";

const BOT = { login: "github-actions[bot]" };

scenario("the preview workflow of a new project, with a local remote and a mock of the comment API", () => {
  const remote = new Project("dev", join(tmpdir(), "lab-from-tarball"));
  // A full first page, which starts with a person who quotes our marker.
  const comments = Array.from({ length: 100 }, (_, id) => ({
    id,
    user: { login: "someone" },
    body: "<!-- okd-lab preview -->",
  }));
  const ours = () => comments.filter(({ user }) => user === BOT).map(({ body }) => body);
  let installed: string | undefined;

  const api = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "http://mock");
    const route = `${request.method} ${pathname.replace("/repos/team/lab/issues/", "")}`;
    if (route === "GET 7/comments") {
      const start = (Number(searchParams.get("page")) - 1) * 100;
      return response.end(JSON.stringify(comments.slice(start, start + 100)));
    }
    if (request.headers.authorization !== "Bearer write") return response.writeHead(403).end("{}");
    const { body } = (await json(request)) as { body: string };
    if (route === "POST 7/comments") comments.push({ id: comments.length, user: BOT, body });
    else comments[Number(/^PATCH comments\/(\d+)$/.exec(route)?.[1])].body = body;
    return response.end("{}");
  });

  /** Runs a job's `run` steps as a runner would, and gives its summary and outputs. */
  async function runJob(name: string, cwd: string, context: Record<string, string>) {
    const temp = scratchFolder();
    const { jobs } = parse(readFileSync(join(remote.folder, ".github/workflows/preview.yml"), "utf8"));
    const runner = {
      ...remote.env,
      npm_config_offline: "true",
      RUNNER_TEMP: temp,
      GITHUB_STEP_SUMMARY: join(temp, "summary"),
      GITHUB_OUTPUT: join(temp, "output"),
      GITHUB_API_URL: "http://127.0.0.1:8080",
      GITHUB_REPOSITORY: "team/lab",
    };
    let failed = false;
    for (const step of jobs[name].steps) {
      if (!step.run || (failed && !step.if)) continue;
      // Once is enough to show that it installs.
      if (step.name === "Install" && installed) {
        symlinkSync(installed, join(cwd, "node_modules"));
        continue;
      }
      const own = Object.entries<string>(step.env ?? {}).map(([key, value]) => [key, context[value.slice(4, -3)]]);
      const result = await execa("bash", ["-e", "-c", step.run], {
        cwd,
        env: { ...runner, ...Object.fromEntries(own) },
        reject: false,
      });
      if (step.name === "Install") {
        assert.ok(!result.failed, result.stderr);
        installed = join(cwd, "node_modules");
      }
      failed ||= result.failed;
    }
    const read = (file: string) => (existsSync(join(temp, file)) ? readFileSync(join(temp, file), "utf8") : "");
    return { failed, summary: read("summary"), report: /^base64=(.*)/m.exec(read("output"))?.[1] ?? "" };
  }

  /** Pushes a commit to the pull request, and runs the workflow on a shallow checkout of its merge. */
  async function push(config: Record<string, unknown>, token = "write") {
    const git = (args: string) => remote.run("git", ...GIT_IDENTITY, ...args.split(" "));
    remote.configure(config);
    await remote.commit();
    for (const args of ["checkout -q -B merge main", "merge -q --no-ff --no-edit change", "checkout -q change"])
      await git(args);
    const workspace = scratchFolder();
    await git(`clone -q --depth 2 --branch merge file://${remote.folder} ${workspace}`);
    const diff = await runJob("diff", workspace, {});
    const comment = await runJob("comment", scratchFolder(), {
      "github.token": token,
      "github.event.pull_request.number": "7",
      "github.event.pull_request.head.sha": "abc",
      "needs.diff.outputs.report": diff.report,
    });
    assert.equal(comment.failed, false);
    return diff;
  }

  before(async () => {
    await once(api.listen(8080, "127.0.0.1"), "listening");
    rmSync(join(remote.folder, "Pulumi.sandbox.yaml"));
    await remote.commit();
    await remote.run("git", "checkout", "-q", "-b", "change");
  });
  after(() => api.close());

  it("writes the job summary and makes one comment", async () => {
    const { failed, summary } = await push({ nodes: { master01: { role: "master" }, node01: { memory: "9GiB" } } });
    assert.match(summary, /- \*\*node02 loses its disk\*\*\n- \*\*node01 restarts\*\*/);
    assert.deepEqual([failed, ours().length, ours()[0].includes(summary)], [false, 1, true]);
  });

  it("updates that comment, and says there when the preview has failed", async () => {
    const { failed, summary } = await push({ domian: "typo" });
    assert.match(summary, /The preview failed[^]*Did you mean domain/);
    assert.deepEqual([failed, ours().length, ours()[0].includes(summary)], [true, 1, true]);
  });

  it("has only the summary for a fork, also when the command does not start", async () => {
    const before = ours();
    remote.edit("package.json", (text) => text.replace('"lab": "okd-lab"', '"lab": "false"'));
    assert.match((await push({}, "read")).summary, /The preview failed/);
    assert.deepEqual(ours(), before);
  });
});
