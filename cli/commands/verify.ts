import { PROVERS } from "../../addons/provers";
import { withNamespace } from "../../addons/scratch";
import type { Blueprint } from "../../distributions";
import { preloadScript, unloadScript } from "../../distributions/scripts";
import { logIn, requireClusterAdmin } from "../../host/api";
import type { Finding } from "../../host/preflight/findings";
import { runOnNodes } from "../../host/preflight/nodes";
import { runScript } from "../../host/ssh";
import { withTicks } from "../../host/wait";
import { LAB } from "../../plan/command";
import { LabError } from "../../plan/errors";
import type { ApiAccess } from "../../plan/kubeconfig";
import { membersOf } from "../../plan/plan";
import { pullImages } from "../../provider/resources/preload";
import { checklist } from "../checklist";
import * as proofs from "../cluster-proofs";
import { readWithProxy } from "../config";
import { type Invocation, say } from "../invocation";
import { Pulumi } from "../pulumi";
import { exclusively } from "../stack-lock";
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
  const { busybox } = distribution.tools(plan);
  const lacking = state.machines.filter(
    ({ volume, role }) => role !== "lb" && !state.images(volume).includes(busybox.name),
  );
  let addresses: string[] = [];
  const pods = async (): Promise<string> => {
    for (const { connection } of lacking)
      await pullImages(connection, [busybox], preloadScript(distribution.runtime(plan)), say, say);
    addresses = await proofs.startServers(api, nodes, busybox.name);
    return "One runs on every node.";
  };
  const asked = (by: string[] | undefined, sentence: string) => () =>
    proofs.askServers(api, nodes, busybox.name, by).then(() => sentence);
  const { routes, routeDomain, router } = distribution.endpoints(plan);

  await withNamespace(api, proofs.SCRATCH, async () => {
    if (!(await attempt("pods", pods))) return;
    await attempt("traffic", asked(addresses, "Each node's pod reaches one on the next node."));
    await attempt("DNS", asked(undefined, "Each node's pod reaches a Service by its name."));
    if (routes.length) await attempt("route", () => proofs.route(api, router, routeDomain));
  });
  const unload = unloadScript(distribution.runtime(plan), [busybox]);
  for (const { connection } of lacking) await runScript(connection, "remove the test image", unload);
}

export async function proveAll(
  blueprint: Blueprint,
  state: LabState,
  { api, user, login }: NonNullable<LabState["login"]>,
): Promise<Finding[]> {
  const found: Finding[] = [];
  const attempt: Try = async (check, work) => {
    try {
      found.push({ check, status: "ok", message: await withTicks(say, () => `Checking: ${check}`, work) });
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
  checklist(await exclusively(invocation, () => proveAll(blueprint, state, login)), json, "The lab works.");
}
