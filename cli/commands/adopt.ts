import { labCommand } from "../../common/command";
import { confirm } from "../confirm";
import { type Invocation, say } from "../invocation";
import { requireProject } from "../project";
import { ensureToolchain } from "../setup";
import { pulumiHome, storedStack } from "../setup/backend";
import { claimStack, otherClaim } from "../setup/stack-owner";
import { withStackLock } from "../stack-lock";

/** Adopting changes neither the state nor the lab, only which folder may use them. */
export default function adopt(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  requireProject();
  return withStackLock(invocation, async () => {
    const toolchain = await ensureToolchain(say);
    const stored = storedStack(toolchain, stack);
    const claim = otherClaim(stored, pulumiHome(toolchain));
    if (!claim) return console.log(`No other folder has the stack ${stack}, so there is nothing to adopt.`);
    await confirm(
      invocation,
      `The stack ${stack} ${claim}. From now on, up and destroy in this folder change that lab.`,
    );
    claimStack(stored);
    console.log(`The stack ${stack} now belongs to ${process.cwd()}. See: ${labCommand("status")}`);
  });
}
