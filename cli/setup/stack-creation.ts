/** Makes a stack the one that plain `pulumi` commands use in this folder, and creates it where that is safe. */
import { existsSync } from "node:fs";
import { LabError } from "../../common/errors";
import { stateFile } from "./local-state";
import { claimStack } from "./stack-owner";
import { MissingStack, StackExists, type StackRunner } from "./stack-runner";

async function selectExisting(pulumi: StackRunner): Promise<boolean> {
  if (pulumi.stored.backend.local && !existsSync(stateFile(pulumi.stored))) return false;
  try {
    await pulumi.capture(["stack", "select"]);
    return true;
  } catch (error) {
    if (error instanceof MissingStack) return false;
    throw error;
  }
}

async function create(pulumi: StackRunner): Promise<void> {
  try {
    await pulumi.capture(["stack", "init", "--no-select"]);
  } catch (error) {
    // Another command may have been quicker.
    if (!(error instanceof StackExists)) throw error;
  }
  await pulumi.capture(["stack", "select"]);
}

/** A missing stack is made only in our own state folder. In the user's backend it is more likely a wrong name. */
export async function selectStack(pulumi: StackRunner): Promise<void> {
  const { invocation, stored } = pulumi;
  if (await selectExisting(pulumi)) return;
  if (stored.backend.local) return create(pulumi);
  throw new LabError(
    `Your Pulumi backend has no stack ${invocation.stack} in the project ${stored.project}, and nothing was made there.\n` +
      `Check the backend and the name, which may need its organization: --stack ORG/${stored.stack}. ` +
      `To start a new stack, run: pulumi stack init ${invocation.stack}`,
  );
}

/** For a command that is to build in the stack: makes it in any backend, and marks it as this folder's. */
export async function selectStackToBuild(pulumi: StackRunner): Promise<void> {
  if (!(await selectExisting(pulumi))) await create(pulumi);
  claimStack(pulumi.stored);
}
