import { existsSync } from "node:fs";
import { chmod, copyFile, mkdir, readFile, writeFile } from "node:fs/promises";
import { release } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { LabError, messageOf, UsageError } from "../../common/errors";
import { PACKAGE_ROOT, withScratch } from "../../common/paths";
import { redact, rememberSecrets } from "../../common/redact";
import { diagnose } from "../../provider/diagnose";
import { run } from "../../provider/host/run";
import { OS_RELEASE } from "../../provider/host/systems";
import { consoleLog } from "../../provider/libvirt/console-log";
import { virsh } from "../../provider/libvirt/virsh";
import { collectEvidence } from "../../provider/preflight/nodes";
import { checkHost, checkNodes } from "../checks";
import { readWithProxy } from "../config";
import { type Invocation, readBlueprint, requireStackFile, say, warn } from "../invocation";
import { inspectionOf, installLog } from "../lab-logs";
import { privateValues } from "../private-values";
import { Pulumi } from "../pulumi";
import { mayHaveRun } from "../setup/backend";
import type { LabState } from "../state";
import { sharedConfig, sharedText } from "../support-files";

const PROGRAMS = ["virsh --version", "qemu-img --version", "skopeo --version", "curl --version", "pulumi version"];

async function versions(): Promise<object> {
  const { version } = JSON.parse(await readFile(join(PACKAGE_ROOT, "package.json"), "utf8")) as { version: string };
  const programs = PROGRAMS.map(async (line) => {
    const [program = "", ...args] = line.split(" ");
    return [program, (await run(program, args).catch(messageOf)).split("\n")[0]];
  });
  const { PRETTY_NAME: system } = parseEnv(OS_RELEASE) as Record<string, string | undefined>;
  const all = { "okd-lab": version, node: process.version, system, kernel: release() };
  return { ...all, ...Object.fromEntries(await Promise.all(programs)) };
}

/** Each file's content, by name. A file that cannot be collected holds the reason instead. */
async function gather(invocation: Invocation, file: string, state?: LabState): Promise<Record<string, unknown>> {
  const lab = mayHaveRun() ? readWithProxy(invocation) : Promise.resolve(invocation).then(readBlueprint);
  const parts: Record<string, () => Promise<unknown>> = {
    // The stack file itself stays out, since a comment or a broken line can hold a secret that no rule finds.
    "config.json": async () => sharedConfig(file),
    "versions.json": versions,
    "doctor.json": async () => [
      ...(await checkHost(await lab, invocation.stack)),
      ...(await checkNodes(await lab, invocation)),
    ],
    "steps.json": async () => ({ done: state?.needs.map(([urn]) => urn), unfinished: state?.pending }),
  };
  const record = state?.labs[0];
  if (record?.machines.length) {
    const log = installLog(state, invocation.stack);
    const evidence = lab.then((blueprint) => collectEvidence(inspectionOf(blueprint, record)));
    parts["install.log"] = () => log;
    parts["evidence.log"] = async () => (await evidence).join("\n");
    // The diagnosis cuts lines short, and the start of a secret would no longer be found.
    parts["diagnosis.json"] = async () => diagnose(redact(await log), ...(await evidence));
  }
  for (const { node, name, uri, owner } of state?.machines ?? []) {
    parts[`${node}.xml`] = () => virsh(uri, "dumpxml", "--domain", name);
    parts[`${node}-console.log`] = () => consoleLog({ uri, owner }, name);
  }
  const notCollected = (error: unknown): object => ({ notCollected: messageOf(error) });
  const all = Object.entries(parts).map(async ([name, get]) => [name, await get().catch(notCollected)]);
  return Object.fromEntries(await Promise.all(all)) as Record<string, unknown>;
}

export default async function support(invocation: Invocation): Promise<void> {
  const file = requireStackFile(invocation);
  const time = new Date().toISOString().replace(/\W|\d+Z/g, "");
  const name = `okd-lab-support-${invocation.stack.replaceAll("/", "-")}-${time}`;
  const archive = resolve(invocation.from, invocation.output ?? `${name}.tar.gz`);
  const advice = "Name a new file with --output.";
  if (existsSync(archive)) throw new UsageError(`${archive} exists. ${advice}`);
  if (!existsSync(dirname(archive))) throw new UsageError(`${archive} is in no folder that exists. ${advice}`);
  say("Collecting config, versions, logs and evidence (usually under a minute)");
  const open = async (): Promise<{ state?: LabState; secrets: string[] }> => {
    const { pulumi, state } = await Pulumi.open(invocation);
    return { state, secrets: await privateValues(invocation, state && pulumi, state) };
  };
  // Logs are safe to pass on only where every secret is known.
  const { state, secrets } = await open().catch(async (error: unknown) => {
    if (!(error instanceof LabError)) throw error;
    warn(`the archive will hold nothing from the nodes: ${error.message}`);
    return { state: undefined, secrets: await privateValues(invocation) };
  });
  rememberSecrets(secrets);
  const files = await gather(invocation, file, state);

  await withScratch(async (cwd) => {
    await mkdir(join(cwd, name));
    for (const [path, content] of Object.entries(files)) {
      await writeFile(join(cwd, name, path), sharedText(content, redact));
    }
    await run("tar", ["-czf", "archive", "--owner=0", "--group=0", name], { cwd });
    await chmod(join(cwd, "archive"), 0o644);
    await copyFile(join(cwd, "archive"), archive);
  });
  // `say` would hide any word of this sentence that is also a private value, such as "out".
  console.error(
    "Secrets and your own variables and URLs are left out. Names and addresses are not: look inside first.",
  );
  console.log(archive);
}
