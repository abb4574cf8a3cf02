/** How the user calls the command: in a checkout, or where the package is installed. */
export const LAB = __dirname.includes("/node_modules/") ? "npx okd-lab" : "scripts/lab";

/** Adds the stack to each command that a message suggests. */
export function forStack(message: string, stack: string): string {
  return message.replace(new RegExp(`${LAB} [a-z]+\\b(?! --stack)`, "g"), (command) => `${command} --stack ${stack}`);
}
