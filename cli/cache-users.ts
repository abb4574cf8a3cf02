import { LabError } from "../common/errors";
import { libvirtName } from "../common/node";
import { requirementsOf } from "../components/distributions/requirements";
import { allEntriesOf, builtLabs, type CacheUser } from "../provider/cache/usage";
import { readDecrypted } from "./config";
import type { Invocation } from "./invocation";
import { projectName, stackFileIn, stacksIn } from "./project";
import { builtArtefacts } from "./setup/built";
import { OFFICIAL_ARTEFACTS } from "./setup/official";

async function stackUser(invocation: Invocation, stack: string): Promise<CacheUser> {
  try {
    const blueprint = await readDecrypted({ ...invocation, stack });
    const requirements = requirementsOf(blueprint, libvirtName(projectName(), stack));
    return { name: requirements.name, entries: allEntriesOf(requirements) };
  } catch (error) {
    if (!(error instanceof LabError)) throw error;
    const file = stackFileIn(".", stack);
    return { name: file, unreadable: `Correct ${file}, or move it out of the project. ${error.message}` };
  }
}

/** Built labs of any project, this project's stacks whether built or not, and Pulumi. */
export async function findCacheUsers(invocation: Invocation): Promise<CacheUser[]> {
  const users = builtLabs();
  for (const stack of stacksIn(".")) users.push(await stackUser(invocation, stack));
  const pulumi = allEntriesOf({ artefacts: [...builtArtefacts(), ...OFFICIAL_ARTEFACTS], images: [] });
  return [...users, { name: "Pulumi", entries: pulumi }];
}
