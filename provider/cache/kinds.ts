/** Tells the file that we asked for from a login page, an empty answer or half a file. */
import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { tryRun } from "../host/run";

export type FileKind = "disk" | "archive" | "checksums";

const NAMES: Record<FileKind, string> = {
  disk: "a self-contained qcow2 disk",
  archive: "a tar archive with one folder at its top",
  checksums: "a list of checksums",
};

/** The file's first 512 bytes, filled up with zeros. */
async function startOf(file: string): Promise<Buffer> {
  return Buffer.concat(await createReadStream(file, { end: 511 }).toArray(), 512);
}

/** The sums in a file that `sha256sum` has written, by file name. */
export async function readChecksums(file: string): Promise<Map<string, string>> {
  const lines = (await readFile(file, "utf8")).matchAll(/^([0-9a-f]{64}) [ *](\S+)/gm);
  return new Map([...lines].map(([, sum = "", name = ""]) => [name, sum]));
}

/** Each gives what is wrong with the file, if anything. */
const CHECKS: Record<FileKind, (file: string) => Promise<string | undefined>> = {
  async disk(file) {
    const header = await startOf(file);
    if (header.toString("latin1", 0, 4) !== "QFI\xfb") return "it has another format";
    if (header.readBigUInt64BE(8) !== 0n) return "it needs a backing file";
    const { status, stderr } = await tryRun("qemu-img", ["check", "-f", "qcow2", file]);
    // Status 1 is a disk that does not open. Other flaws, such as leaked clusters, do a guest no harm.
    return status === 1 || stderr.includes("exceeding the end of the file") ? "it is cut off or damaged" : undefined;
  },

  async archive(file) {
    let hasFolder = false;
    const onLine = (member: string): void => {
      hasFolder ||= /[^/]\/+[^/]/.test(member);
    };
    const { status, stderr } = await tryRun("tar", ["-tf", file], { onLine });
    if (status !== 0) return stderr.trim().split("\n")[0];
    return hasFolder ? undefined : "it has no files in a folder";
  },

  checksums: async (file) => ((await readChecksums(file)).size ? undefined : "it has none"),
};

/** If the file is of none of these kinds, the end of a sentence that says so, such as `is not ...: it is empty`. */
export async function kindMismatch(file: string, kinds: FileKind[]): Promise<string | undefined> {
  const isNot = (reason: string): string => `is not ${kinds.map((kind) => NAMES[kind]).join(" or ")}: ${reason}`;
  if ((await stat(file)).size === 0) return isNot("it is empty");
  const reasons: string[] = [];
  for (const kind of kinds) {
    const reason = await CHECKS[kind](file);
    if (reason === undefined) return undefined;
    reasons.push(reason);
  }
  const isPage = /^\s*<(!doctype|html|\?xml)/i.test((await startOf(file)).toString());
  return isNot(isPage ? "it is a web page, perhaps a login page" : reasons.join("; "));
}
