/**
 * How the user calls the command: in a checkout, or where the package is installed. Never through npx: the package is in
 * no registry, so where it is missing npx would fetch whatever someone else has published under its name.
 */
export const LAB = __dirname.includes("/node_modules/") ? "node_modules/.bin/okd-lab" : "scripts/lab";

/** Adds the stack to each command that a message suggests. */
export function forStack(message: string, stack: string): string {
  return message.replace(new RegExp(`${LAB} [a-z]+\\b(?! --stack)`, "g"), (command) => `${command} --stack ${stack}`);
}
