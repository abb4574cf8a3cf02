/** Sets up with the network, and then measures in a namespace without it. */
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { fillCache } from "../../cli/commands/setup";
import { ensureToolchain } from "../../cli/setup";
import { ensurePrograms, isRoot } from "../../cli/setup/system";
import { table } from "../../cli/table";
import { LabError } from "../../common/errors";
import { withScratch } from "../../common/paths";
import { obtain } from "../../provider/cache";
import { run, tryRun } from "../../provider/host/run";
import { kcli } from "./kcli";
import { median } from "./measure";
import { sandbox, startBench } from "./runs";

const say = console.error;
const MEASURES = ["byHand", "firstLab", "secondLab", "fromPack", "kcli", "machines", "previews", "bundles"] as const;
const RATIOS = {
  firstLab: "byHand",
  secondLab: "byHand",
  fromPack: "byHand",
  pack: "convert",
  packedMiB: "convertedMiB",
  machines: "kcli",
  preview30: "preview3",
  export: "tar",
  import: "tar",
};

function count(text: string) {
  if (!/^[1-9]\d?$/.test(text)) throw new InvalidArgumentError("It must be a whole number from 1 to 99.");
  return Number(text);
}

const options = new Command("scripts/bench")
  .option("--runs <n>", "how often each measure runs", count, 3)
  .option("--json", "as JSON")
  .addOption(new Option("--only <measures...>", "leave the others out").choices(MEASURES))
  .option("--timelines <folder>", "write the labs' timelines there", (folder) => resolve(folder))
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2))
  .parse()
  .opts<{ runs: number; json?: boolean; only?: string[]; timelines?: string }>();

async function measure() {
  const bench = await startBench(options.timelines);
  const all: Record<string, number[]> = {};
  for (let round = 1; round <= options.runs; round++) {
    for (const name of MEASURES.filter((each) => options.only?.includes(each) ?? true)) {
      say(`Round ${round} of ${options.runs}: ${name}`);
      for (const [figure, value] of Object.entries(await bench[name]())) {
        (all[figure] ??= []).push(Number(value.toFixed(1)));
        say(`  ${figure}: ${value.toFixed(1)}`);
      }
    }
  }
  const medians = Object.fromEntries(Object.entries(all).map(([figure, values]) => [figure, median(values)]));
  const pairs = Object.entries(RATIOS).filter(([ours, theirs]) => ours in all && theirs in all);
  const ratios = Object.fromEntries(
    pairs.map(([ours, theirs]) => [ours, Number((medians[ours] / medians[theirs]).toFixed(2))]),
  );
  if (options.json) return console.log(JSON.stringify({ ratios, medians, runs: all }, null, 2));
  const rows = Object.entries(all).map(([figure, values]) => [
    figure,
    medians[figure],
    ratios[figure] ?? "",
    values.join(" "),
  ]);
  console.log(table([["FIGURE (s, or MiB)", "MEDIAN", "RATIO", "RUNS"], ...rows]));
}

async function setUp() {
  if (!isRoot()) throw new LabError("The benchmark makes namespaces, and so needs root.");
  await fillCache(sandbox);
  await ensurePrograms(["docker-registry", "libvirtd", "qemu-system-x86_64"], say);
  if ((await tryRun("/usr/bin/python3", ["-c", "import libvirt"])).status) {
    await run("apt-get", ["install", "-y", "--no-install-recommends", "python3-libvirt"]);
  }
  for (const artefact of [kcli, sandbox.distribution.access.client(sandbox.plan).programs]) await obtain(artefact, say);
  await ensureToolchain(say);
  await withScratch(async (TMPDIR) => {
    const command = [process.execPath, "--require", "tsx/cjs", __filename, ...process.argv.slice(2)];
    process.exitCode = (
      await tryRun("test/support/isolated.sh", command, { interactive: true, env: { TMPDIR, INSIDE: "1" } })
    ).status;
  });
}

process.env.OKD_LAB_TOOLCHAIN = "build";
(process.env.INSIDE ? measure() : setUp()).catch((error) => {
  say(error instanceof LabError ? `error: ${error.message}` : error);
  process.exitCode = 1;
});
