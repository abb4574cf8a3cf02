import { LAB } from "../../common/command";
import { confirm } from "../confirm";
import { type Invocation, say } from "../invocation";
import { requireProject } from "../project";
import { storedStack } from "../pulumi";
import { ensureToolchain } from "../setup";
import { pulumiHome } from "../setup/backend";
import { claimStack, rivalOf } from "../setup/stack-owner";
import { withStackLock } from "../stack-lock";

/** It changes neither the state nor the lab, only which folder may use them. */
export default function adopt(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  requireProject();
  return withStackLock(invocation, async () => {
    const toolchain = await ensureToolchain(say);
    const stored = storedStack(toolchain, stack);
    const rival = rivalOf(stored, pulumiHome(toolchain));
    if (!rival) return console.log(`No other folder has the stack ${stack}, so there is nothing to adopt.`);
    await confirm(
      invocation,
      `The stack ${stack} ${rival}. From now on, up and destroy in this folder change that lab.`,
    );
    claimStack(stored);
    console.log(`The stack ${stack} now belongs to ${process.cwd()}. See: ${LAB} status --stack ${stack}`);
  });
}
