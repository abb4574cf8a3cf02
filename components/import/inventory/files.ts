/** The files of one inventory, as text. */
import { decodeBuffer } from "encoding-sniffer";
import { isUtf8 } from "node:buffer";
import { readdirSync, readFileSync, type Stats, statSync } from "node:fs";
import { UsageError } from "../../../common/errors";
import { MIB, MOST_DEPTH, MOST_MIB } from "./limits";

function reading<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new UsageError(`${path} cannot be read (${code}). Check the path and its permissions.`);
  }
}

/** Undefined if nothing is there. It follows links. */
export function statsOf(path: string): Stats | undefined {
  return reading(path, () => statSync(path, { throwIfNoEntry: false }));
}

/** The sorted names in a folder, which lies `depth` folders below the one where the search began. */
export function namesIn(folder: string, depth = 0): string[] {
  if (depth > MOST_DEPTH) throw new UsageError(`${folder} is over ${MOST_DEPTH} folders deep. Look for a link's loop.`);
  return reading(folder, () => readdirSync(folder)).sort();
}

/** The decoder puts U+FFFD in place of bytes that are no text. In a comment they do no harm. */
function checkEncoding(text: string, bytes: Buffer, file: string): void {
  if (text.includes("\0")) {
    throw new UsageError(`${file} is not a text file. Name an Ansible inventory in INI or YAML, saved as UTF-8.`);
  }
  if (!text.includes("\ufffd") || isUtf8(bytes)) return;
  const index = text.split("\n").findIndex((line) => line.includes("\ufffd") && !/^\s*[#;]/.test(line));
  if (index >= 0) throw new UsageError(`${file}, line ${index + 1}, is not UTF-8 text. Save the file as UTF-8.`);
}

export class Files {
  private bytesLeft = MOST_MIB * MIB;

  /** Every line of the result ends in a line feed alone. */
  text(file: string): string {
    const stats = statsOf(file);
    if (!stats) throw new UsageError(`${file} does not exist. Name an inventory file, or a folder of them.`);
    if (!stats.isFile()) throw new UsageError(`${file} is not a plain file. Save the inventory in one, and name that.`);
    this.bytesLeft -= stats.size;
    if (this.bytesLeft < 0) {
      throw new UsageError(`${file} takes the inventory over the limit of ${MOST_MIB} MiB. Is it the right file?`);
    }
    const bytes = reading(file, () => readFileSync(file));
    const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" }).replace(/\r\n?/g, "\n");
    checkEncoding(text, bytes, file);
    if (text.trimStart().startsWith("$ANSIBLE_VAULT;")) {
      throw new UsageError(
        `${file} is encrypted with Ansible Vault. Make a private copy of the inventory's folder, ` +
          "run `ansible-vault decrypt` on this file there, and import the copy.",
      );
    }
    return text;
  }
}
