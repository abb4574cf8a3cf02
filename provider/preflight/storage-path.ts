/** Whether libvirt can make the lab's pool in `storagePath`, and QEMU can open the disks there. */
import { realpath, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import type { Requirements } from "../../common/requirements";
import { quote } from "../../common/shell";
import { findProgram } from "../host/programs";
import { tryRun } from "../host/run";
import { poolFolders } from "../libvirt/pools";
import { isLocal, virsh } from "../libvirt/virsh";
import { select, texts } from "../libvirt/xml";
import { type CheckResult, fault, HOST_SETUP, ok } from "./results";

interface Account {
  uid: number;
  gids: number[];
}

/** The account that libvirt runs QEMU as, unless that is root or is not known. */
async function qemuAccount(uri: string): Promise<Account | undefined> {
  const models = select(await virsh(uri, "capabilities"), "capabilities/host/secmodel");
  const ownership = models.find((model) => model.model === "dac");
  const [label = ""] = texts(ownership ?? {}, "baselabel");
  const [, uid = 0, gid = 0] = /^\+(\d+):\+(\d+)$/.exec(label)?.map(Number) ?? [];
  if (uid === 0) return undefined;
  const { stdout } = await tryRun("id", ["--groups", String(uid)]);
  return { uid, gids: [gid, ...(stdout.match(/\d+/g) ?? []).map(Number)] };
}

async function aclLetsIn(folder: string, { uid, gids }: Account): Promise<boolean> {
  // getfacl comes with setfacl, so nobody has set an access list on a host without it.
  if (!findProgram("getfacl")) return false;
  const { stdout } = await tryRun("getfacl", ["--numeric", "--omit-header", "--", folder]);
  return new RegExp(`^(user:${uid}|group:(${gids.join("|")})):..x(\\s+#effective:..x)?$`, "m").test(stdout);
}

/** The outermost folder on the way to the path that this account may not enter. */
export async function closedFolder(path: string, account: Account): Promise<string | undefined> {
  // libvirt makes the folders that are not there yet, open to all.
  const real = await realpath(path).catch(() => undefined);
  if (real === undefined) return closedFolder(dirname(path), account);
  const above = real === "/" ? undefined : await closedFolder(dirname(real), account);
  if (above) return above;
  const { mode, uid, gid } = await stat(real);
  const groupOrOthers = account.gids.includes(gid) ? 0o010 : 0o001;
  const searchBit = uid === account.uid ? 0o100 : groupOrOthers;
  return mode & searchBit || (await aclLetsIn(real, account)) ? undefined : real;
}

export async function checkStoragePath({ name, uri, storagePath }: Requirements): Promise<CheckResult[]> {
  const failure = (message: string): CheckResult[] => [fault("storage", HOST_SETUP, message)];
  const pools = await poolFolders(uri, "--all");
  const other = pools.find((pool) => pool.name !== name && pool.path === resolve(storagePath));
  if (other) {
    return failure(
      `storagePath is the folder of the pool ${other.name}, and libvirt allows one pool on a folder. ` +
        `Name a folder inside it, such as ${resolve(storagePath, name)}.`,
    );
  }
  const account = isLocal(uri) ? await qemuAccount(uri) : undefined;
  const closed = account && (await closedFolder(resolve(storagePath), account));
  if (closed) {
    return failure(
      `storagePath is ${storagePath}, but QEMU runs as user ${account.uid}, who may not enter ${closed}. ` +
        `Choose a folder outside it, or let that user pass:\n  sudo setfacl -m u:${account.uid}:x ${quote(closed)}`,
    );
  }
  return [ok("storage", `The disks go to ${storagePath}.`)];
}
