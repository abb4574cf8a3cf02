/**
 * Pulumi saves a stack file whenever it adds a salt, and then writes every value as it has read it: 012345 becomes 5349.
 * So it never gets the user's own file, but a private copy that is thrown away.
 */
import { existsSync, readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { parseDocument, stringify } from "yaml";
import { withScratch } from "../../common/paths";
import { stackFileText } from "../../components/config/stack-file";
import { type Invocation, readStackText, stackFile } from "../invocation";
import { readProject } from "../project";
import type { StackName } from "./local-state";

const ENCRYPTION_KEYS = ["encryptionsalt", "secretsprovider", "encryptedkey"];

/** The stack file as it was when the command began, so that all of its Pulumi runs read the same. */
export class StackCopy {
  /** The user's own file. */
  readonly original: string;
  readonly exists: boolean;
  private readonly bytes: Buffer;

  constructor(invocation: Invocation) {
    this.original = resolve(stackFile(invocation));
    this.exists = existsSync(this.original);
    // This refuses a file of the user's own choice that is missing or has no end.
    if (invocation.config) readStackText(this.original);
    this.bytes = this.exists ? readFileSync(this.original) : Buffer.alloc(0);
  }

  /** Lends a file for `--config-file`. */
  lendFile<T>(use: (file: string) => Promise<T>): Promise<T> {
    return withScratch(async (folder) => {
      const file = join(folder, basename(this.original));
      await writeFile(file, this.bytes);
      return use(file);
    });
  }

  /** Lends a project to run in, for the commands that have no such flag. Those read only how the stack is encrypted. */
  lendProject<T>({ project, stack }: StackName, use: (folder: string) => Promise<T>): Promise<T> {
    const document = parseDocument(stackFileText(this.bytes, this.original).replace(/\r\n?/g, "\n"));
    const encryption = Object.fromEntries(ENCRYPTION_KEYS.map((key) => [key, document.get(key)]));
    const { backend } = readProject(".");
    return withScratch(async (folder) => {
      await writeFile(join(folder, "Pulumi.yaml"), stringify({ name: project, runtime: "nodejs", backend }));
      await writeFile(join(folder, `Pulumi.${stack}.yaml`), stringify(encryption));
      return use(folder);
    });
  }
}
