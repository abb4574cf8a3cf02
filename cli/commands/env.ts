import { quote } from "../../common/shell";
import type { Invocation } from "../invocation";
import { setUpShell } from "../setup/shell";

export default async function env(invocation: Invocation): Promise<void> {
  const { variables, path } = await setUpShell(invocation);
  for (const [name, value] of Object.entries(variables)) console.log(`export ${name}=${quote(value)}`);
  if (path.length) console.log(`export PATH=${quote(path.join(":"))}:"$PATH"`);
}
