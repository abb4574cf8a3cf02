/** What the gate tier needs before it loses the network. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ensurePrograms } from "../../cli/setup/system";
import { LabError } from "../../common/errors";
import { programs } from "../../components/distributions/kubernetes/artefacts";
import { RELEASES } from "../../components/distributions/kubernetes/releases";
import { obtain } from "../../provider/cache";
import { ansible29, java8 } from "./ansible";

export async function setUpGate(say: (message: string) => void) {
  if (!existsSync(join(process.env.OPENSHIFT_ANSIBLE_DIR ?? "/nowhere", "playbooks/deploy_cluster.yml"))) {
    throw new LabError("The gate tier needs a checkout of openshift-ansible: set OPENSHIFT_ANSIBLE_DIR.");
  }
  await ensurePrograms(["ip", "mkfs.xfs", "openssl", "patch"], say);
  for (const tool of [ansible29, java8, ...Object.values(RELEASES).map(programs)]) await obtain(tool, say);
}
