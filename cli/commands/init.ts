import { quote } from "../../common/shell";
import type { Invocation } from "../invocation";
import { makeProject } from "../setup/new-project";

export default async function init({ args: [folder = ""], from }: Invocation): Promise<void> {
  const name = await makeProject(from, folder);
  const next = `cd ${quote(folder)} && node_modules/.bin/okd-lab up --stack sandbox`;
  console.log(`The project ${name} is ready. Try next:\n  ${next}`);
}
