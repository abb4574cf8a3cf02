/** Switches a VM on, waits for its boot, and reads and sets its clock. */
import { X509Certificate } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { LabError, messageOf } from "../../common/errors";
import type { Connection } from "../../common/node";
import type { Vm } from "../../common/machine-inputs";
import { asInput, ROOT_SHELL, withVariables } from "../../common/shell";
import type { Reporter } from "../handler";
import { endOfOutput } from "../host/run";
import { MOST_QUIET_PERIODS, type Progress, waitFor, withProgress } from "../host/wait";
import { consoleLog } from "../libvirt/console-log";
import { domainState, STALLED, startDomain } from "../libvirt/domain";
import { LOG_FOLDER } from "../libvirt/domain-xml";
import { startNetwork } from "../libvirt/network";
import { openPool } from "../libvirt/storage";
import { virsh } from "../libvirt/virsh";
import { runScript, ssh } from "../ssh";

export interface Vitals {
  /** How far its clock is ahead of this host's. */
  skewSeconds: number;
  /** When it booted, by this host's clock. Time that it has stood still does not count, so it may have been earlier. */
  bootedAt: number;
  bootId: string;
  certificates: { path: string; expires: Date }[];
}

/** A node whose clock is behind rejects new certificates, which are valid from the second of their making. */
export const MOST_SKEW_SECONDS = 10;

/** A booting guest reads more than this from its disk in some minutes, and an idle guest reads less. */
const BOOTING_READS_MIB = 8;

const CLOUD_INIT_DONE = "timeout 120 sh -c 'until [ -e /run/cloud-init/result.json ]; do sleep 1; done'";

// Some of these files hold a key too, which stays where it is.
const VITALS = `for file in \${FILES[@]+"\${FILES[@]}"}; do
  if [ -r "$file" ]; then echo "file $file"; sed -n '/BEGIN CERTIFICATE/,/END CERTIFICATE/p' "$file"; fi
done
read -r boot </proc/sys/kernel/random/boot_id; read -r up _ </proc/uptime
printf 'now %(%s)T %s %s\\n' -1 "$up" "$boot"`;

/** After a reboot of the hypervisor its pool and network may be stopped too. */
export async function openPoolAndNetwork(machine: Vm): Promise<void> {
  await openPool(machine);
  await startNetwork(machine, machine.network);
}

export async function switchOn(machine: Vm): Promise<void> {
  await openPoolAndNetwork(machine);
  await startDomain(machine.uri, machine.name);
}

/** How much the guest has read from its disk, in MiB. That grows while it boots, and stands still when it hangs. */
async function diskReadMiB(uri: string, name: string): Promise<number> {
  const statistics = await virsh(uri, "domstats", "--block", name);
  return Math.floor(Number(/block\.0\.rd\.bytes=(\d+)/.exec(statistics)?.[1] ?? 0) / 2 ** 20);
}

async function consoleEnd(machine: Vm): Promise<string> {
  try {
    const printed = stripVTControlCharacters(await consoleLog(machine, machine.name));
    const lines = printed.split(/[\r\n]+/).filter((line) => line.trim());
    return lines.length ? `Its console ends with:\n${lines.slice(-20).join("\n")}` : "Its console has printed nothing.";
  } catch (error) {
    return `Its console, in ${LOG_FOLDER} on the hypervisor, could not be read: ${messageOf(error)}`;
  }
}

/** A machine gets its `minutes` several times over, for as long as it has read from its disk in their last third. */
export async function awaitBoot(machine: Vm, progress: Progress, minutes = 15): Promise<void> {
  const { uri, name, node, connection } = machine;
  let said = "";
  const booted = async (): Promise<boolean> => {
    const state = await domainState(uri, name);
    if (state.startsWith("shut off")) throw new LabError(`${node} switched off while it was booting.`);
    if (state === STALLED) {
      throw new LabError(`${node} is paused, as its disk cannot be written: No space left on device? Free some.`);
    }
    const result = await ssh(connection, [CLOUD_INIT_DONE]);
    said = result.connected ? "cloud-init has not finished." : endOfOutput(result);
    return result.status === 0;
  };
  const line = `Waiting for ${node} to boot`;
  const began = Date.now();
  const wait = async (): Promise<boolean> => {
    for (let round = 0; round < MOST_QUIET_PERIODS; round++) {
      if (await waitFor(minutes * 40, booted, 2)) return true;
      const readBefore = await diskReadMiB(uri, name);
      if (await waitFor(minutes * 20, booted, 2)) return true;
      if ((await diskReadMiB(uri, name)) - readBefore < BOOTING_READS_MIB) break;
    }
    return false;
  };
  if (await withProgress(progress, line, wait)) return;
  throw new LabError(
    `${node} is not up after ${Math.round((Date.now() - began) / 60_000)} minutes: ${said}\n${await consoleEnd(machine)}`,
  );
}

/** Undefined for a machine that does not answer. Of `certificates`, it reads those that it has. */
export async function vitalsOf(connection: Connection, certificates: string[] = []): Promise<Vitals | undefined> {
  let printed = "";
  let found: Omit<Vitals, "certificates"> | undefined;
  const onLine = (line: string): void => {
    const [word, now, up, bootId = ""] = line.split(" ");
    if (word === "now")
      found = {
        skewSeconds: Math.round(Number(now) - Date.now() / 1000),
        bootedAt: Date.now() - Number(up) * 1000,
        bootId,
      };
    printed += `${line}\n`;
  };
  await ssh(connection, [ROOT_SHELL], {
    input: asInput(withVariables({ FILES: certificates }, VITALS)),
    onLine,
    limitSeconds: 60,
  });
  const read = [...printed.matchAll(/^file (.*)\n(-----BEGIN[^]+?END CERTIFICATE-----)/gm)].flatMap(
    ([, path = "", pem = ""]) => {
      try {
        return { path, expires: new Date(new X509Certificate(pem).validTo) };
      } catch {
        return [];
      }
    },
  );
  return found && { ...found, certificates: read };
}

export function isSkewed({ skewSeconds }: Vitals): boolean {
  return Math.abs(skewSeconds) > MOST_SKEW_SECONDS;
}

export function describeSkew(seconds: number): string {
  return `Its clock is ${Math.abs(seconds)} seconds ${seconds < 0 ? "behind" : "ahead of"} this host's`;
}

/** By the difference, so that the time which the connection takes does not count. */
export async function setClock(connection: Connection, skewSeconds: number): Promise<void> {
  await runScript(connection, "set the clock", `date -s "@$(($(date +%s) - ${skewSeconds}))"`);
}

/** A guest's clock stands still while the guest is paused or its host sleeps. Gives the vitals, if the node answers. */
export async function correctClock(
  { node, connection }: Pick<Vm, "node" | "connection">,
  { tell }: Reporter,
): Promise<Vitals | undefined> {
  const vitals = await vitalsOf(connection);
  if (vitals && isSkewed(vitals)) {
    await setClock(connection, vitals.skewSeconds);
    tell(`${node}: ${describeSkew(vitals.skewSeconds)}, and has been set.`);
  }
  return vitals;
}

/** Has the guests write what they hold in memory to their disks. Gives those that have not answered. */
export async function flushDisks<Machine extends Pick<Vm, "connection">>(machines: Machine[]): Promise<Machine[]> {
  const results = await Promise.all(machines.map(({ connection }) => ssh(connection, ["sync"], { limitSeconds: 120 })));
  return machines.filter((_machine, index) => results[index]?.status !== 0);
}
