/** The stack file that `import` writes: where it may go, and what stands in it for each secret. */
import { lstatSync } from "node:fs";
import { labCommand } from "../common/command";
import { LabError, UsageError } from "../common/errors";
import { type Path, valueAt } from "../common/leaves";
import { quote } from "../common/shell";
import { shortName } from "../common/stack-name";
import type { RawConfig } from "../components/config/schema";
import type { Twin } from "../components/import";
import { type Invocation, readConfig, say, stackFile } from "./invocation";
import { projectName, requireProject, stacksIn } from "./project";
import { type Encryption, encryptionWith, passphraseOf } from "./setup/encryption";
import { mayHoldLab } from "./setup/local-state";

/** Refuses a stack that has a file, or a lab, which the next up would turn into the imported one. */
export function newStackFile(invocation: Invocation): string {
  requireProject();
  const file = stackFile(invocation);
  const stacks = stacksIn(".");
  let free = "twin";
  for (let number = 2; stacks.includes(free) || free === invocation.stack; number++) free = `twin${number}`;
  const advice = `Name a new stack, such as: --stack ${free}`;
  if (lstatSync(file, { throwIfNoEntry: false })) {
    throw new UsageError(`${file} already exists, and import never overwrites a file. ${advice}`);
  }
  if (mayHoldLab({ project: projectName(), stack: shortName(invocation.stack) })) {
    throw new UsageError(`The stack ${invocation.stack} has no file, but it still has a lab. ${advice}`);
  }
  return file;
}

/** The ranges that the project's other stack files name. */
export function takenRanges(invocation: Invocation): string[] {
  return stacksIn(".").flatMap((stack) => {
    try {
      return String(valueAt(readConfig({ ...invocation, stack }).raw, ["network", "cidr"]));
    } catch (error) {
      // A file that cannot be read describes no lab.
      if (error instanceof LabError) return [];
      throw error;
    }
  });
}

/** A path as `pulumi config set --path` takes it. */
function configPath(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    return /^[A-Za-z_][\w-]*$/.test(String(step)) ? `.${String(step)}` : `[${JSON.stringify(step)}]`;
  });
  return `okd-lab:${steps.join("").slice(1)}`;
}

/** Encrypts the secrets. Without a passphrase they are left out, each with the command that sets it. */
export function concealedConfig(twin: Twin, { stack }: Invocation): { config: RawConfig; salt?: string } {
  let hasSecrets = false;
  twin.config(() => (hasSecrets = true));
  const passphrase = hasSecrets ? passphraseOf(stack, say) : undefined;
  const encryption: Encryption | undefined = passphrase === undefined ? undefined : encryptionWith(passphrase);
  const config = twin.config((text, path) => {
    const inVariable = path.slice(path[0] === "nodes" ? 3 : 2);
    if (encryption) {
      twin.notes.changed(String(inVariable[0]), "Its secrets are encrypted with the stack's passphrase.");
      return { secure: encryption.encrypt(text) };
    }
    const command = `pulumi config set --stack ${stack} --secret --path ${quote(configPath(path))}`;
    const reason = `It is a secret, and only Pulumi can encrypt it for your backend. Before ${labCommand("up")}, run: ${command}`;
    twin.notes.dropped(inVariable.join("."), reason);
    // The other items of a list keep their numbers.
    return typeof path.at(-1) === "number" ? "" : undefined;
  });
  return { config, salt: encryption?.salt };
}
