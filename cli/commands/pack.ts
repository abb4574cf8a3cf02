import { accessSync, constants, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { labCommand } from "../../common/command";
import { LabError, systemReason, UsageError } from "../../common/errors";
import type { LabRecord } from "../../common/lab-record";
import type { PackDescription } from "../../common/packs/format";
import { chooseProxy } from "../../components/config/proxy";
import { configOf, expiryOf, type Packable, packable } from "../../components/packs/describe";
import { vitalsOf } from "../../provider/health/machines";
import { type Powered, readPower, requireNoneGone } from "../../provider/health/power";
import { writePack } from "../../provider/packs/write";
import { pickSnapshot } from "../../provider/snapshots";
import { whyNotRestorable } from "../../provider/snapshots/machines";
import { readRecords, type Snapshot } from "../../provider/snapshots/records";
import { type Built, changingLab, terminal } from "../built";
import { confirm } from "../confirm";
import type { Invocation } from "../invocation";
import { type LabState, machineIn, readState } from "../state";

async function requirePlace(file: string, invocation: Invocation): Promise<void> {
  try {
    accessSync(`${dirname(file)}/`, constants.W_OK);
  } catch (error) {
    throw new UsageError(`Cannot write into ${dirname(file)}: ${systemReason(error)}. Name another place.`);
  }
  const found = statSync(file, { throwIfNoEntry: false });
  if (found && !found.isFile()) throw new UsageError(`${file} is not a plain file. Name one, such as lab.pack.`);
  if (found) await confirm(invocation, `The pack will replace the file ${file}.`);
}

function onlyLab({ labs }: LabState, stack: string): LabRecord {
  if (labs[0] && labs.length === 1) return labs[0];
  throw new UsageError(`The stack ${stack} has ${labs.length} Labs, and a pack holds one. Pack a stack that has one.`);
}

/** The lab as the state had it when the snapshot was saved, or else as it is. */
async function chooseLab(
  built: Built,
  { stack, snapshot: name }: Invocation,
): Promise<{ lab: Packable; machines: Powered[]; snapshot?: Snapshot }> {
  const up = labCommand("up");
  if (name === undefined) {
    requireNoneGone(built.machines);
    return { lab: packable(onlyLab(built.state, stack), `Run: ${up}`), machines: built.machines };
  }
  const records = await readRecords(machineIn(built.state, stack));
  const snapshot = pickSnapshot({ records }, stack, name);
  const saved = built.machines.filter(({ node }) => snapshot.machines.some((each) => each.node === node));
  const changes = (await whyNotRestorable(snapshot, saved)).join(", and ");
  if (changes) throw new LabError(`${name} cannot be packed: since it was saved, ${changes}.`);
  const record = onlyLab(readState(await built.pulumi.decrypt(snapshot.state)), stack);
  const lab = packable(record, `Restore ${name}, run ${up}, and pack the lab itself.`);
  return { lab, machines: await readPower(record.machines), snapshot };
}

/** When the certificates run out that a copy cannot renew, from each master that answers. */
async function readExpiries({ distribution }: Packable, machines: Powered[]): Promise<Date[]> {
  const { lasting } = distribution.copies;
  const masters = machines.filter(({ role, power }) => lasting && role === "master" && power === "running");
  const vitals = await Promise.all(masters.map(({ connection }) => vitalsOf(connection, lasting?.paths)));
  return vitals.flatMap((each) => each?.certificates ?? []).map(({ expires }) => expires);
}

function summary(file: string, { nodes, expires }: PackDescription): string {
  const size = Math.round(statSync(file).size / 2 ** 20);
  return [
    `Wrote ${file}: ${nodes.length} ${nodes.length === 1 ? "node" : "nodes"}, ${size} MiB. It starts until ${expires.slice(0, 10)}.`,
    "",
    "Only you can read the file, since it has the cluster's CA and all the cluster's secrets. Whoever holds it can",
    "become a cluster-admin, and so root on the nodes, of this lab and of every copy that they can reach. They can also",
    "pose as any web site to a browser that trusts the CA.",
    "",
    "To start a copy, put okd-lab:startFrom with the file's path or URL into a stack file, and run up.",
    `For a host with no network, take the tools along: ${labCommand("bundle export FILE")}`,
  ].join("\n");
}

export default async function pack(invocation: Invocation): Promise<void> {
  const file = resolve(invocation.from, invocation.args[0] ?? "");
  await changingLab(invocation, async (built) => {
    const { lab, machines, snapshot } = await chooseLab(built, invocation);
    await requirePlace(file, invocation);
    const { files, seed, objects } = lab.origin;
    const created = snapshot?.created ?? new Date().toISOString();
    const expires = expiryOf(lab, snapshot ? [] : await readExpiries(lab, machines));
    const description = await writePack(
      {
        file,
        machines,
        snapshot: snapshot?.id,
        proxyUrls: built.state.proxies.concat(chooseProxy({}, process.env).url ?? []),
        allowedLogins: invocation.allowLogin ?? [],
        describe: (disks) => ({ created, expires, config: configOf(lab, disks.nodes), files, seed, objects, ...disks }),
      },
      terminal,
    );
    console.log(summary(file, description));
  });
}
