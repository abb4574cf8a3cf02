/**
 * How the user calls the command: in a checkout, or where the package is installed. Never through npx: the package is in
 * no registry, so where it is missing npx would fetch whatever someone else has published under its name.
 */
export const LAB = __dirname.includes("/node_modules/") ? "node_modules/.bin/okd-lab" : "scripts/lab";

let currentStack: string | undefined;

/** Tells `labCommand` which stack this process works on. A command and a plugin each serve only one. */
export function useStack(stack: string): void {
  currentStack = stack;
}

/** A command for a message to suggest, such as `scripts/lab up --stack dev`. */
export function labCommand(words: string): string {
  return currentStack === undefined ? `${LAB} ${words}` : `${LAB} ${words} --stack ${currentStack}`;
}
