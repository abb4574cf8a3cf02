/** Sets up what each tier needs, with the network, and then runs the tier without it. */
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { builtArtefacts } from "../cli/setup/built";
import { ensurePrograms, isRoot } from "../cli/setup/system";
import { LabError, UsageError } from "../common/errors";
import { withScratch } from "../common/paths";
import { blueprint } from "../components/distributions";
import { PROGRAMS, requirementsOf } from "../components/distributions/requirements";
import { obtain } from "../provider/cache";
import { obtainImages } from "../provider/cache/images";
import { findProgram } from "../provider/host/programs";
import { run, tryRun } from "../provider/host/run";
import { stopwatch, waitForAll } from "../provider/host/wait";
import { HYPERVISOR_PROGRAMS } from "../provider/libvirt/private-daemon";
import { OLD_PROGRAMS } from "./addons/programs";
import { setUpGate } from "./gate/setup";
import { stockHost, tinyGuest } from "./host/images";
import { setUpAsUser } from "./non-root/setup";
import { installBothWays } from "./package/installs";
import { standInGuest } from "./rehearsal/guest";
import { ensureGermanPackages, setUpGerman } from "./support/german";
import { installCode } from "./support/released";
import { setUpToolchain } from "./support/toolchain";

const say = console.error;
const totals = { passed: 0, skipped: 0 };
/** Repeated at the very end, which is all that some CI systems keep of a long log. */
const failures: { title: string; said?: string }[] = [];
// A developer's own backend must never get a test's stack.
delete process.env.PULUMI_ACCESS_TOKEN;
delete process.env.PULUMI_BACKEND_URL;
process.env.PATH = `${join(process.cwd(), "node_modules/.bin")}:${process.env.PATH}`;

async function check(program: string, ...args: string[]) {
  const { status } = await tryRun(program, args, { interactive: true });
  say(`${program.split("/").at(-1)}: ${status ? "FAILED" : "ok"}`);
  if (status) failures.push({ title: program });
  else totals.passed++;
}

async function lint() {
  const files = (await run("git", ["ls-files", "--cached", "--others", "--exclude-standard"])).split("\n");
  const scripts = files.filter(
    (file) => existsSync(file) && /^#(!.*sh\b| shellcheck)/.test(readFileSync(file, "utf8")),
  );
  await check("prettier", "--check", "--log-level=warn", ".");
  await check("eslint", ".");
  await check("tsc");
  await check("depcruise", "--output-type=err", "index.ts", "cli", "common", "components", "package", "provider");
  await check("shellcheck", ...scripts);
  const workflows = files.filter((file) => /workflows\/.*\.yml$/.test(file));
  if (!workflows.length) return say("actionlint: skipped, as there is no workflow");
  const conda = { kind: "conda" as const, name: "actionlint", packages: ["actionlint"] };
  await check(findProgram("actionlint") ?? join(await obtain(conda, say), "bin/actionlint"), ...workflows);
}

async function labHost(...more: string[]) {
  await ensurePrograms([...PROGRAMS, ...HYPERVISOR_PROGRAMS, ...more], say);
  await setUpToolchain(say);
}

/** Sets up a stack with this config. */
async function sandbox(more: object = {}) {
  const config = { distribution: "kubernetes", ...more };
  const lab = blueprint(config, "The test");
  await labHost(...lab.distribution.host.programs);
  const { artefacts, images } = requirementsOf(lab, "test");
  for (const artefact of [...artefacts, lab.distribution.access.client(lab.plan).programs]) await obtain(artefact, say);
  await obtainImages(images, say, say);
}

/** The released code has recipes of its own, and no network once its test runs. */
function setUpRelease() {
  return withScratch(async (cwd) => {
    await installCode(cwd, "released");
    symlinkSync(join(process.cwd(), "node_modules"), join(cwd, "node_modules"));
    await run(join(cwd, "scripts/lab"), ["setup", "--stack", "sandbox"], { cwd, interactive: true });
  });
}

const IMAGE_PROGRAMS = ["mmdebstrap", "fakeroot", "sfdisk", "mke2fs", "qemu-img"];

const MORE_PROGRAMS = {
  lint: ["shellcheck", "git"],
  unit: ["curl", "openssl", "ssh-keygen", "qemu-img", "skopeo"],
  engine: ["sshd", "nc", "docker-registry", "git", "tinyproxy"],
  package: ["git", "jq", "curl"],
  rehearsal: ["docker-registry", "tinyproxy", "htpasswd", "chromium", ...IMAGE_PROGRAMS],
};

const TIERS: Record<string, (scratch: string) => Promise<unknown>> = {
  unit: () => ensurePrograms(MORE_PROGRAMS.unit, say),
  async engine(scratch) {
    await labHost(...MORE_PROGRAMS.engine);
    await setUpGerman(scratch, say);
  },
  "engine-slow": (scratch) => TIERS.engine(scratch),
  async package(scratch) {
    await labHost(...MORE_PROGRAMS.package);
    await installBothWays(scratch, say);
  },
  async rehearsal() {
    await labHost(...MORE_PROGRAMS.rehearsal);
    await obtain(standInGuest, say);
  },
  gate: () => setUpGate(say),
  async addons() {
    await labHost("openssl", "docker-registry");
    for (const programs of OLD_PROGRAMS) await obtain(programs, say);
  },
  cluster: () =>
    ensurePrograms(["sshd", "nc", "docker-registry"], say)
      .then(() => obtain(standInGuest, say))
      .then(() => sandbox({ addons: { registry: true } }))
      .then(() => sandbox({ kubernetesVersion: "1.17" }))
      .then(() => setUpRelease()),
  async host() {
    await ensurePrograms(["qemu-system-x86_64", "genisoimage", "ip", ...IMAGE_PROGRAMS], say);
    for (const artefact of [...builtArtefacts(), stockHost, tinyGuest]) await obtain(artefact, say);
  },
  async "non-root"(scratch) {
    await labHost(...IMAGE_PROGRAMS, "newuidmap");
    await setUpAsUser(scratch);
  },
  sandbox: () => sandbox(),
  faults: (scratch) => TIERS.rehearsal(scratch).then(() => sandbox()),
};

/** Labelled output has the tier's name on each line, for a tier that runs beside another. */
async function tier(name: string, flags: string[], output: "plain" | "labelled" = "plain") {
  say(`\n== ${name}`);
  if (name !== "unit" && !isRoot()) throw new LabError(`The ${name} tier makes namespaces, and so needs root.`);
  const elapsed = stopwatch();
  await withScratch(async (scratch) => {
    await TIERS[name](scratch);
    const result = join(scratch, "result.json");
    const files = readdirSync(`test/${name}`).flatMap((file) =>
      file.endsWith(".test.ts") ? `test/${name}/${file}` : [],
    );
    const mocha = ["mocha", "--reporter", "test/support/reporter.cjs", ...flags, ...files];
    const [program, ...args] = name === "unit" ? mocha : ["test/support/isolated.sh", ...mocha];
    const shown =
      output === "plain" ? { interactive: true } : { onLine: (line: string) => console.log(`[${name}] ${line}`) };
    const { status, stderr } = await tryRun(program, args, { ...shown, env: { RESULT: result, TMPDIR: scratch } });
    process.stderr.write(stderr);
    const stats = existsSync(result) ? JSON.parse(readFileSync(result, "utf8")) : { passes: 0, pending: 0, failed: [] };
    totals.passed += stats.passes;
    totals.skipped += stats.pending;
    failures.push(...stats.failed);
    if (!stats.failed.length && (status || !stats.passes)) failures.push({ title: `the ${name} tier as a whole` });
  });
  say(`== ${name} took ${elapsed()}`);
}

async function main([first, ...flags]: string[]) {
  if (first && first !== "--full") {
    if (!(first in TIERS)) throw new UsageError(`usage: scripts/test [--full | ${Object.keys(TIERS).join(" | ")}]`);
    return tier(first, flags);
  }
  // On a new machine Pulumi takes ten minutes to build, so it starts first. A failure shows when a tier needs it.
  const toolchain = first && isRoot() ? setUpToolchain(say).catch(() => undefined) : undefined;
  await ensurePrograms([...MORE_PROGRAMS.lint, ...MORE_PROGRAMS.unit], say);
  await waitForAll([lint(), tier("unit", [])]);
  if (!first) return;
  // All that installs or builds comes first, since apt and the cores serve one at a time.
  await labHost(...MORE_PROGRAMS.engine, ...MORE_PROGRAMS.package);
  await ensureGermanPackages(say);
  await toolchain;
  await sandbox();
  const withoutGuests = async () => {
    for (const name of ["engine", "package", "addons"]) await tier(name, [], "labelled");
  };
  await waitForAll([tier("sandbox", []), withoutGuests()]);
}

main(process.argv.slice(2)).then(
  () => {
    for (const { title, said = "" } of failures)
      console.log(
        `\nFAILED: ${title}\n${said.length > 2000 ? `${said.slice(0, 700)}\n[...]\n${said.slice(-1300)}` : said}`,
      );
    console.log(`\n${totals.passed} passed, ${failures.length} failed, ${totals.skipped} skipped`);
    process.exitCode = failures.length ? 1 : 0;
  },
  (error) => {
    say(error instanceof LabError ? `error: ${error.message}` : error);
    process.exitCode = error.exitStatus ?? 1;
  },
);
