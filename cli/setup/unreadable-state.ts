/** What to tell a user whose state Pulumi cannot open: which file it is, and what to do. */
import { LAB } from "../../common/command";
import { LabError } from "../../common/errors";
import { quote } from "../../common/shell";
import type { StoredStack } from "./backend";
import { folderOf } from "./file-backend";
import { contentOf, stateFile, UnreadableState } from "./local-state";
import { passphraseFile, removalCommand, usersPassphrase } from "./passphrase";

/** Undefined unless the stack is in a `file://` backend, and its file there is damaged. */
export function damagedState(stored: StoredStack): LabError | undefined {
  const root = folderOf(stored.backend.url ?? "");
  if (root === undefined) return undefined;
  const file = stateFile(stored, root);
  if (contentOf(file) !== "damaged") return undefined;
  const backup = `${file}.bak`;
  const restore = ["resources", "empty"].includes(contentOf(backup))
    ? "Pulumi has kept the version before it. Put that back, and bring it up to date:\n" +
      `  cp ${quote(backup)} ${quote(file)} && ${LAB} up --stack ${stored.stack} --refresh`
    : `${backup} is missing or damaged too. Older versions may be in ${root}/.pulumi/backups/${stored.project}/${stored.stack}.`;
  const start = `The state file ${file} is cut off or damaged.\n${restore}\nTo remove the lab with its disks instead`;
  if (stored.backend.local) return new UnreadableState(`${start}, and start anew:\n  ${removalCommand(stored)}`);
  return new LabError(`${start}, delete the state file and run:\n  ${removalCommand(stored)}`);
}

function passphraseSource(): string {
  return usersPassphrase() ?? passphraseFile();
}

/** For a stack of our own state folder. */
export function wrongPassphrase(stored: StoredStack): LabError {
  return new UnreadableState(
    [
      `The passphrase in ${passphraseSource()} does not open the secrets in ${stateFile(stored)}.`,
      `Use the one that the lab was built with: put ${passphraseFile()} back from a backup, or correct PULUMI_CONFIG_PASSPHRASE.`,
      "If it is lost for good, remove the lab with its disks, and start anew:",
      `  ${removalCommand(stored)}`,
    ].join("\n"),
  );
}

export function wrongSalt(stackFile: string): LabError {
  return new LabError(
    `The encryptionsalt in ${stackFile} was made with another passphrase than the one in ${passphraseSource()}.\n` +
      "Use that passphrase. If it is lost, delete that line and every secure: value from the file, and set those secrets again.",
  );
}
