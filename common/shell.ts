/** One shell word that stands for exactly this text. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

export type Variables = Record<string, string | string[]>;

/** A script with its variables set ahead of it. Lists become bash arrays. */
export function withVariables(variables: Variables, script: string): string {
  const assignments = Object.entries(variables).map(
    ([name, value]) => `${name}=${Array.isArray(value) ? `(${value.map(quote).join(" ")})` : quote(value)}\n`,
  );
  return assignments.join("") + script;
}

/** Scripts reach a node on standard input, where no process list shows them. */
export const ROOT_SHELL = "sudo -H bash -s";

/** Input for ROOT_SHELL. Bash reads the whole group first, so no command in it can swallow the rest. */
export function asInput(script: string): string {
  return `{\n${script}\n} </dev/null\n`;
}
