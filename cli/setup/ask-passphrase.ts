/** The passphrase of a stack in the user's own backend. Pulumi cannot ask for it while we read its output. */
import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import { LabError } from "../../common/errors";

/** Both maps are by stack. The answers stay in this process, and reach Pulumi through its environment. */
const questions = new Map<string, Promise<void>>();
const answers = new Map<string, string>();

/** Asks on the terminal, which does not show what is typed. */
async function askHidden(question: string): Promise<string> {
  const nowhere = new Writable({ write: (_text, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output: nowhere, terminal: true });
  // Ctrl-C and Ctrl-D close it.
  const closed = new AbortController();
  terminal.once("close", () => closed.abort());
  process.stderr.write(question);
  try {
    return await terminal.question("", { signal: closed.signal });
  } catch {
    throw new LabError("No passphrase was given.");
  } finally {
    terminal.close();
    process.stderr.write("\n");
  }
}

async function ask(stack: string, isNew: boolean): Promise<void> {
  if (!process.stdin.isTTY) {
    throw new LabError(
      `The stack ${stack} in your Pulumi backend needs a passphrase, and there is no terminal to ask on.\n` +
        "Set PULUMI_CONFIG_PASSPHRASE to it, or PULUMI_CONFIG_PASSPHRASE_FILE to a file that holds it.",
    );
  }
  const passphrase = await askHidden(`${isNew ? "A new passphrase" : "The passphrase"} for the stack ${stack}: `);
  if (isNew && passphrase !== (await askHidden("The same again: "))) {
    throw new LabError("The two passphrases differ, so neither was used. Run the command again.");
  }
  answers.set(stack, passphrase);
}

/** Asks once for each stack, however many runs of Pulumi wait for the answer. A new passphrase is typed twice. */
export async function askPassphrase(stack: string, isNew: boolean): Promise<void> {
  if (!questions.has(stack)) questions.set(stack, ask(stack, isNew));
  await questions.get(stack);
}

/** What the user has typed for this stack, if anything. */
export function typedPassphrase(stack: string): string | undefined {
  return answers.get(stack);
}
