/** Removes a lab whose state is lost or cannot be read, by its marks on the hypervisor. */
import { LAB } from "../../common/command";
import { LabError, UsageError } from "../../common/errors";
import { libvirtName } from "../../common/node";
import { endUse } from "../../provider/cache/usage";
import { type FoundLab, removeLab } from "../../provider/libvirt/labs";
import { removePrivateIfIdle } from "../../provider/libvirt/private-daemon";
import { confirm } from "../confirm";
import { type Invocation, warn } from "../invocation";
import { projectName, stacksIn } from "../project";
import { Pulumi } from "../pulumi";
import { withStackLock } from "../stack-lock";
import { mayHaveRun } from "./backend";
import {
  contentOf,
  hypervisorsIn,
  localStacks,
  setAside,
  type StackName,
  stateFile,
  stateMentions,
  UnreadableState,
} from "./local-state";
import { stacksWithoutPassphrase } from "./passphrase";
import { otherOwner, releaseStack } from "./stack-owner";

const LOCAL = { backend: { local: true } };

/** The stacks of our state folder that have this lab. Its id is no secret, so no passphrase is needed to find it. */
function localStacksOf(name: string, id?: string): StackName[] {
  return localStacks().filter((each) => {
    if (id && stateMentions(each, id)) return true;
    // Without an id on either side, the name is all that there is.
    const byName = !id || contentOf(stateFile(each)) === "damaged";
    return byName && libvirtName(each.project, each.stack) === name;
  });
}

/** The hypervisors that the states of our folder record for the lab of this name. */
export function recordedHypervisors(name: string): string[] {
  return [...new Set(localStacksOf(name).flatMap(hypervisorsIn))];
}

/** Opens each stack that may have the lab. Throws if a readable one has it, since only `destroy` keeps that state true. */
async function stacksPulumiCannotOpen(invocation: Invocation, name: string, id?: string): Promise<StackName[]> {
  if (!mayHaveRun()) return [];
  const project = projectName();
  const known = localStacks().filter((each) => each.project === project);
  // A Lab of the user's own program has its name after the stack's.
  const stacks = [...new Set([...stacksIn("."), ...known.map(({ stack }) => stack)])].filter((each) =>
    `${name}-`.startsWith(`${libvirtName(project, each)}-`),
  );
  const unreadable: StackName[] = [];
  for (const short of stacks) {
    // The stack that the user has named keeps its organization.
    const stack = invocation.stack.endsWith(`/${short}`) ? invocation.stack : short;
    const forStack = { ...invocation, stack };
    try {
      const state = await withStackLock(forStack, async () => (await Pulumi.for(forStack)).state());
      if (id && state?.labs.some(({ pool, machines }) => (pool ?? machines[0])?.owner === id)) {
        throw new LabError(`${name} has its state here. Run: ${LAB} destroy --stack ${stack}`);
      }
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      unreadable.push({ project, stack: short });
    }
  }
  return unreadable;
}

/** The unreadable states that have this lab. */
async function unreadableStacksOf(invocation: Invocation, name: string, id?: string): Promise<StackName[]> {
  const stacks = localStacksOf(name, id);
  for (const each of stacks) {
    const folder = otherOwner({ ...each, ...LOCAL });
    if (folder) throw new LabError(`${name} belongs to the project in ${folder}. Remove it from there.`);
  }
  const unopened = await stacksPulumiCannotOpen(invocation, name, id);
  const locked = [...unopened, ...stacksWithoutPassphrase()].map((each) => stateFile(each));
  return stacks.filter((each) => locked.includes(stateFile(each)) || contentOf(stateFile(each)) === "damaged");
}

/** `wanted` is a lab's name or id, and `labs` are all that the hypervisors have. */
export async function removeStatelessLab(invocation: Invocation, wanted: string, labs: FoundLab[]): Promise<void> {
  const parts = labs.filter(({ name, owner }) => wanted === name || wanted === owner);
  const [lab] = parts;
  const advice = `Give a name or an id from: ${LAB} list`;
  if (parts.some(({ owner }) => owner !== lab?.owner))
    throw new UsageError(`Several labs are called ${wanted}. ${advice}`);
  const name = lab?.name ?? wanted;
  const unreadable = await unreadableStacksOf(invocation, name, lab?.owner);
  if (!lab && !unreadable.length) throw new UsageError(`No lab is called ${wanted}. ${advice}`);

  const count = parts.flatMap(({ machines }) => machines).length;
  const losses = [
    lab ? `${name} loses its ${count} VMs, with their disks and snapshots.` : `${name} has no VMs on this hypervisor.`,
    ...unreadable.map(({ stack }) => `The unreadable state of the stack ${stack} will be moved aside.`),
  ];
  await confirm(invocation, losses.join(" "));
  for (const part of parts) {
    await removeLab(part, warn);
    await endUse(part);
  }
  await removePrivateIfIdle();
  if (lab) console.log(`Removed ${name}.`);

  for (const each of unreadable) {
    const others = labs.filter(({ owner }) => owner !== lab?.owner && stateMentions(each, owner));
    const folder = await withStackLock({ ...invocation, stack: each.stack }, async () => setAside(each), each.project);
    releaseStack({ ...each, ...LOCAL });
    console.log(`The stack ${each.stack} can be built anew. Its unreadable state is now in ${folder}.`);
    for (const other of others) console.log(`It also had ${other.name}. Run: ${LAB} list --remove ${other.owner}`);
  }
}
