import { LAB } from "../../plan/command";
import { ensureToolchain } from "../../toolchain";
import { pulumiHome } from "../../toolchain/backend";
import { confirm } from "../confirm";
import { type Invocation, say } from "../invocation";
import { requireProject } from "../project";
import { storedStack } from "../pulumi";
import { exclusively } from "../stack-lock";
import { claimStack, rivalOf } from "../stack-owner";

/** It changes neither the state nor the lab, only which folder may use them. */
export default function adopt(invocation: Invocation): Promise<void> {
  const { stack } = invocation;
  requireProject();
  return exclusively(invocation, async () => {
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
