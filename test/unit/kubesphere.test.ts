import execa from "execa";
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { addonsOf } from "../../components/addons";
import { IMAGES } from "../../components/addons/kubesphere/images";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { neverDeployed } from "../../provider/addons/kubesphere/helm";
import { readLog } from "../../provider/addons/kubesphere/log";
import { blobPath } from "../../provider/cache/blobs";
import { obtainImages } from "../../provider/cache/images";
import { diagnose } from "../../provider/diagnose";
import { askSources } from "../../provider/preflight/sources";
import { BANNER, BEGUN, FINISHED, monitoringFailedWith, STALE } from "../addons/kubesphere-logs";
import { scratchFolder } from "../support/project";

const REGISTRY = { registry: "http://registry.test:5000" };
const ARCHIVE = { archive: "images.tar" };

const lab = (kubesphere: unknown, more: RawConfig = {}) =>
  blueprint({ distribution: "kubernetes", kubernetesVersion: "1.17", addons: { kubesphere }, ...more }, "test");

function parts(settings: object) {
  const made = lab(settings);
  const addon = addonsOf(made).find(({ name }) => name === "kubesphere");
  assert.ok(addon);
  return { ...addon, names: addon.images(made.plan.nodes[0]).map(({ name }) => name) };
}

describe("KubeSphere's settings", () => {
  const small = { nodes: { one: { role: "master" } }, machine: { memory: "4GiB" } };
  const cases: [string, unknown, RawConfig, RegExp][] = [
    ["OKD", REGISTRY, { distribution: "okd", kubernetesVersion: undefined }, /cannot run on OKD: .* is 1\.11/],
    ["the default version", REGISTRY, { kubernetesVersion: undefined }, /needs kubernetesVersion: "1.17", since/],
    ["no source", true, {}, /needs registry or archive: .* withdrawn/],
    ["two sources", { ...REGISTRY, ...ARCHIVE }, {}, /has both/],
    ["a path that skopeo would split", { archive: "ks:2.1.tar" }, {}, /archive is .*colon/],
    ["a small pool", {}, { addons: { kubesphere: REGISTRY, nfs: { volumes: 3 } } }, /nfs.volumes is 3, but/],
    ["too little memory", REGISTRY, small, /needs 8GiB .* have 4GiB/],
  ];
  for (const [name, settings, more, message] of cases) {
    it(`refuse ${name}`, () => assert.throws(() => lab(settings, more), message));
  }

  it("allow little memory when told to, and few volumes to a provisioner that has no pool", () => {
    lab(REGISTRY, { ...small, allowUndersized: true });
    lab({}, { addons: { kubesphere: REGISTRY, nfs: { volumes: 1, provisioner: "dynamic" } } });
  });
});

describe("KubeSphere's objects", () => {
  /** As the installer gets it: Go's print of the data map, without the lines that have a square bracket. */
  function configOf(settings: object) {
    const data = parts(settings)
      .objects.flat()
      .find(({ kind }) => kind === "ConfigMap")?.data as object;
    const [[key, text], ...others] = Object.entries(data);
    assert.deepEqual([key, others], ["ks-config.yaml", []]);
    const kept = `map[${key}:${text}]`.split("\n").filter((line) => !/[[\]]/.test(line));
    const config = parse(kept.join("\n"), { version: "1.1" });
    assert.deepEqual(config, parse(text));
    for (const value of Object.values(config)) assert.match(value?.constructor.name ?? "", /^(Object|String)$/);
    return config;
  }

  it("have a config that survives the installer's reading, with local_registry only for a registry", () => {
    assert.equal(configOf(REGISTRY).local_registry, "registry.test:5000");
    assert.ok(!("local_registry" in configOf(ARCHIVE)));
  });

  it("use images under the names that are preloaded", () => {
    const cases: [object, string[]][] = [
      [REGISTRY, ["registry.test:5000/library/redis:5.0.5-alpine", "registry.test:5000/helm/tiller:v2.17.0"]],
      [ARCHIVE, ["docker.io/library/redis:5.0.5-alpine", "ghcr.io/helm/tiller:v2.17.0"]],
    ];
    for (const [settings, expected] of cases) {
      const { names, objects } = parts(settings);
      const used = JSON.stringify(objects).match(/(?<="image":")[^"]+/g) ?? ["none"];
      for (const name of [...expected, ...used]) assert.ok(names.includes(name), name);
    }
  });

  it("have every image listed in the docs", () => {
    const page = readFileSync("docs/guides/addons/kubesphere.md", "utf8").split(/\s+/);
    assert.deepEqual(
      IMAGES.filter((name) => !page.includes(name)),
      [],
    );
  });
});

describe("KubeSphere's log", () => {
  it("is not failed by an ignored error, nor by an earlier run", () => {
    const states = [BEGUN, STALE + BEGUN, FINISHED + BEGUN, STALE + FINISHED].map(readLog);
    assert.deepEqual(
      states.map(({ failure, done }) => failure ?? done),
      [false, false, false, true],
    );
  });

  it("shows a failure of the monitoring, with its cause, although the banner follows", () => {
    const { failure = "", done, text } = readLog(monitoringFailedWith("write /tmp/x: no space left on device"));
    assert.match(failure, /monitoring : Apply the operator[^]*no space left/);
    assert.deepEqual([done, diagnose(text).cause], [false, "disk-full"]);
    assert.equal(readLog(`Task 'monitoring' failed:\n${BANNER}`).done, false);
  });

  it("shows a crash that leaves no recap", () => {
    const crash = 'Traceback (most recent call last):\n  File "run.py", line 1\nAttributeError: no items\n';
    assert.match(readLog(BEGUN + crash).failure ?? "", /AttributeError: no items/);
    assert.match(readLog("ERROR! Syntax Error\n").failure ?? "", /Syntax Error/);
  });
});

describe("KubeSphere's Helm release", () => {
  it("counts as never deployed only when its whole history proves that", () => {
    const judge = (states: string, first = 1) =>
      neverDeployed(states.split(" ").map((status, index) => ({ status, version: first + index })));
    for (const states of ["FAILED", "PENDING_INSTALL", "FAILED FAILED"]) assert.ok(judge(states), states);
    for (const state of ["DEPLOYED", "SUPERSEDED", "DELETED", "DELETING", "UNKNOWN", "PENDING_UPGRADE"]) {
      assert.ok(!judge(`${state} FAILED`) && !judge(`FAILED ${state}`), state);
    }
    assert.ok(!judge("FAILED", 2));
  });
});

describe("KubeSphere's archive", () => {
  const environment = { ...process.env };
  let cwd: string;
  let archive: string;
  const quiet = () => undefined;
  const needs = (path: string) => {
    const all = requirementsOf(lab({ archive: path }), "lab");
    return { ...all, artefacts: [], mirrors: [], images: all.images.filter(({ from }) => from.kind === "saved") };
  };
  const problems = async (path: string) =>
    (await askSources(needs(path), true, 5)).flatMap(({ status, message }) => (status === "failed" ? message : []));

  /** In the form of `docker save`, with short names. Each image's config holds its name. */
  async function save(names: string[]) {
    await execa("tar", ["-cf", "layer.tar", "--files-from=/dev/null"], { cwd });
    const layer = `sha256:${createHash("sha256")
      .update(readFileSync(join(cwd, "layer.tar")))
      .digest("hex")}`;
    const manifest = names.map((author, index) => {
      const config = { author, architecture: "amd64", os: "linux", rootfs: { type: "layers", diff_ids: [layer] } };
      writeFileSync(join(cwd, `${index}.json`), JSON.stringify(config));
      return { Config: `${index}.json`, RepoTags: [author], Layers: ["layer.tar"] };
    });
    writeFileSync(join(cwd, "manifest.json"), JSON.stringify(manifest));
    await execa("tar", ["-cf", archive, "layer.tar", ...manifest.map(({ Config }) => Config), "manifest.json"], {
      cwd,
    });
  }

  beforeEach(() => {
    cwd = scratchFolder();
    archive = join(cwd, "my images.tar");
    process.env.OKD_LAB_CACHE = join(cwd, "cache");
  });
  afterEach(() => void (process.env = { ...environment }));

  it("is asked for every image before any VM is made, and the missing ones are listed", async () => {
    await save(IMAGES.filter((name) => !/tiller|redis/.test(name)));
    assert.deepEqual(await problems(archive), [
      `Cannot get ghcr.io/helm/tiller:v2.17.0: it is not in ${archive}`,
      `Cannot get docker.io/library/redis:5.0.5-alpine: it is not in ${archive}\n` +
        "Check the connection, or name other copies under addons.kubesphere.archive.",
    ]);
    await save(IMAGES);
    await execa("gzip", [archive]);
    assert.deepEqual(await problems(`${archive}.gz`), []);
  });

  it("is reported once if it is absent or something else", async () => {
    assert.match((await problems(archive)).join("|"), /^[^|]*: there is no [^|]*$/);
    writeFileSync(archive, "<html>Not found</html>");
    assert.match((await problems(archive)).join("|"), /^[^|]* is not a whole archive from docker save[^|]*$/);
  });

  it("gives each image to the cache by its name", async () => {
    await save(IMAGES);
    const wanted = needs(archive).images.filter(({ name }) => /tiller|redis/.test(name));
    const authors = [...(await obtainImages(wanted, quiet, quiet)).values()].map(
      ({ config }) => JSON.parse(readFileSync(blobPath(config.digest), "utf8")).author,
    );
    assert.deepEqual(authors, ["ghcr.io/helm/tiller:v2.17.0", "redis:5.0.5-alpine"]);
  });
});
