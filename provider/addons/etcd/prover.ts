import { CLUSTER, type EtcdFacts } from "../../../common/addons/etcd";
import { LabError } from "../../../common/errors";
import type { ApiAccess } from "../../../common/kubeconfig";
import { pause } from "../../host/wait";
import type { Prover } from "../prover";
import { NotHealthy, readyMembers, recreate, requireOperator } from "./cluster";
import { requireHealthy, requireSharedKey } from "./members";

/** Members join one at a time, and their readiness is probed once a minute. */
const LIMIT_MINUTES = 15;

async function healthyMembers(api: ApiAccess, facts: EtcdFacts): Promise<string[]> {
  const members = await readyMembers(api, facts);
  await Promise.all(members.map((member) => requireHealthy(api, member, facts.version)));
  return members;
}

function healthy({ size, version }: EtcdFacts): string {
  return `${CLUSTER.metadata.name} has ${size} healthy member${size === 1 ? "" : "s"} of etcd ${version}`;
}

async function prove(api: ApiAccess, facts: EtcdFacts): Promise<string> {
  await requireOperator(api, facts);
  await requireSharedKey(api, await healthyMembers(api, facts), facts.version);
  return `${healthy(facts)}, and a key was set and read back.`;
}

export const prover: Prover<EtcdFacts> = {
  async check(api, facts) {
    // The members first: after a restart their loss matters more than an operator that is still starting.
    await healthyMembers(api, facts);
    await requireOperator(api, facts);
    return `${healthy(facts)}.`;
  },

  prove,

  async bringUp(api, facts, progress) {
    let recreated = false;
    for (const deadline = Date.now() + LIMIT_MINUTES * 60_000; ; await pause(1)) {
      try {
        return (await prove(api, facts)) + (recreated ? " The members were recreated, with no data." : "");
      } catch (error) {
        if (!(error instanceof LabError)) throw error;
        const { what, curedBy } = error instanceof NotHealthy ? error : { what: error.message, curedBy: "waiting" };
        if (curedBy === "recreating" && !recreated) {
          progress(`${what}. Recreating the members`);
          await recreate(api);
          recreated = true;
        } else if (curedBy !== "waiting") throw error;
        else if (Date.now() < deadline) progress(`Waiting: ${what}`);
        else throw new LabError(`etcd is not healthy after ${LIMIT_MINUTES} minutes. ${error.message}`);
      }
    }
  },
};
