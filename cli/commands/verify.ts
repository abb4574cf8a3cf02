import { LAB } from "../../common/command";
import { LabError } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import { membersOf } from "../../components/config/plan";
import type { Blueprint } from "../../components/distributions/distribution";
import { preloadScript, unloadScript } from "../../components/distributions/scripts";
import { PROVERS } from "../../provider/addons";
import * as proofs from "../../provider/health/cluster-proofs";
import { withProgress } from "../../provider/host/wait";
import { logIn, requireClusterAdmin } from "../../provider/kube/api";
import { withNamespace } from "../../provider/kube/scratch";
import { runOnNodes } from "../../provider/preflight/nodes";
import type { CheckResult } from "../../provider/preflight/results";
import { pullImages } from "../../provider/resources/preload";
import { runScript } from "../../provider/ssh";
import { checklist } from "../checklist";
import { readWithProxy } from "../config";
import { type Invocation, say } from "../invocation";
import { Pulumi } from "../pulumi";
import { withStackLock } from "../stack-lock";
import { type LabState, unproved } from "../state";

/** Runs one check, notes how it went, and says whether it passed. */
type Try = (check: string, work: () => Promise<string>) => Promise<boolean>;

async function proveCluster(
  { plan, distribution }: Blueprint,
  state: LabState,
  api: ApiAccess,
  attempt: Try,
): Promise<void> {
  const nodes = membersOf(plan);
  const { busybox } = distribution.guest.tools(plan);
  const lacking = state.machines.filter(
    ({ volume, role }) => role !== "lb" && !state.images(volume).includes(busybox.name),
  );
  let addresses: string[] = [];
  const pods = async (): Promise<string> => {
    for (const { connection } of lacking)
      await pullImages(connection, [busybox], preloadScript(distribution.guest.runtime(plan)), say, say);
    addresses = await proofs.startServers(api, nodes, busybox.name);
    return "One runs on every node.";
  };
  const asked = (by: string[] | undefined, sentence: string) => () =>
    proofs.askServers(api, nodes, busybox.name, by).then(() => sentence);
  const { routes, routeDomain, router } = distribution.access.endpoints(plan);

  await withNamespace(api, proofs.SCRATCH, async () => {
    if (!(await attempt("pods", pods))) return;
    await attempt("traffic", asked(addresses, "Each node's pod reaches one on the next node."));
    await attempt("DNS", asked(undefined, "Each node's pod reaches a Service by its name."));
    if (routes.length) await attempt("route", () => proofs.route(api, router, routeDomain));
  });
  const unload = unloadScript(distribution.guest.runtime(plan), [busybox]);
  for (const { connection } of lacking) await runScript(connection, "remove the test image", unload);
}

export async function proveAll(
  blueprint: Blueprint,
  state: LabState,
  { api, user, login }: NonNullable<LabState["login"]>,
): Promise<CheckResult[]> {
  const found: CheckResult[] = [];
  const attempt: Try = async (check, work) => {
    try {
      found.push({ check, status: "ok", message: await withProgress(say, () => `Checking: ${check}`, work) });
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      found.push({ check, status: "failed", message: error.message });
    }
    return found.at(-1)?.status === "ok";
  };
  const logsIn = async (): Promise<string> => {
    await requireClusterAdmin(api);
    if (login) await requireClusterAdmin(await logIn(api, login.path, user, login.password));
    return `${user} is a cluster-admin, by certificate${login ? " and by password" : ""}.`;
  };
  if (
    !(await attempt("login", logsIn)) ||
    !(await attempt("nodes", () => proofs.nodesReady(api, membersOf(blueprint.plan))))
  )
    return found;
  await attempt("clean-up", () => proveCluster(blueprint, state, api, attempt).then(() => "The test's pods are gone."));
  for (const { targets, what, script } of state.checks) found.push(...(await runOnNodes(targets, what, script)));
  for (const { addon, facts } of state.proofs) await attempt(addon, () => PROVERS[addon].prove(api, facts, say));
  for (const check of unproved(blueprint.plan, state)) {
    found.push({ check, status: "failed", message: `It is on, and no up has finished it. Run: ${LAB} up` });
  }
  return found;
}

export default async function verify(invocation: Invocation): Promise<void> {
  const { stack, json } = invocation;
  const blueprint = await readWithProxy(invocation);
  const state = Pulumi.mayHaveRun() ? await (await Pulumi.for(invocation)).state() : undefined;
  const login = state?.login;
  if (!login) throw new LabError(`The stack ${stack} has no cluster yet. Run: ${LAB} up --stack ${stack}`);
  // An `up` proves add-ons in the same namespaces.
  checklist(await withStackLock(invocation, () => proveAll(blueprint, state, login)), json, "The lab works.");
}
