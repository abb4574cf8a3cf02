/** The passphrase of our own state folder. */
import { randomBytes } from "node:crypto";
import { existsSync, linkSync, rmSync, writeFileSync } from "node:fs";
import { LAB } from "../../common/command";
import { libvirtName } from "../../common/node";
import { homePath } from "../../common/paths";
import type { Progress } from "../../provider/host/wait";
import { localStacks, type StackName, stateMentions, UnreadableState } from "./local-state";

export function passphraseFile(): string {
  return homePath("passphrase");
}

/** The variable by which the user gives a passphrase of their own, if they do. */
export function usersPassphrase(): string | undefined {
  const { PULUMI_CONFIG_PASSPHRASE, PULUMI_CONFIG_PASSPHRASE_FILE } = process.env;
  if (PULUMI_CONFIG_PASSPHRASE !== undefined) return "PULUMI_CONFIG_PASSPHRASE";
  if (PULUMI_CONFIG_PASSPHRASE_FILE && PULUMI_CONFIG_PASSPHRASE_FILE !== passphraseFile())
    return "PULUMI_CONFIG_PASSPHRASE_FILE";
  return undefined;
}

/** The stacks that hold secrets for which there is no passphrase at all. */
export function stacksWithoutPassphrase(): StackName[] {
  if (usersPassphrase() || existsSync(passphraseFile())) return [];
  return localStacks().filter((name) => stateMentions(name, '"ciphertext"'));
}

/** Removes the lab by its marks on the hypervisor, and sets the state aside. */
export function removalCommand({ project, stack }: StackName): string {
  return `${LAB} list --stack ${stack} --remove ${libvirtName(project, stack)}`;
}

/** Makes the file, unless there are secrets that the missing one has encrypted. */
export function ensurePassphrase(progress: Progress): void {
  const file = passphraseFile();
  if (existsSync(file)) return;
  const locked = stacksWithoutPassphrase();
  if (locked.length) {
    throw new UnreadableState(
      [
        `The passphrase file ${file} is missing, and the state in ${homePath("state")} holds encrypted secrets.`,
        "Put the file back from a backup, or set PULUMI_CONFIG_PASSPHRASE to the state's passphrase.",
        "If it is lost for good, remove each of these labs with its disks. The next up then makes a new passphrase:",
        ...locked.map((name) => `  ${removalCommand(name)}`),
      ].join("\n"),
    );
  }
  progress(`Keeping Pulumi's state in ${homePath("state")}, and its new passphrase beside it`);
  // It appears whole or not at all, and of two first runs only one makes it.
  const draft = `${file}.${process.pid}`;
  try {
    writeFileSync(draft, randomBytes(24).toString("hex"), { mode: 0o600 });
    linkSync(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
