/** The checks of `lab verify`, which use the cluster as a user would. */
import type { AddonName } from "../../common/addons";
import type { Image } from "../../common/artefact";
import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import type { LabRecord } from "../../common/lab-record";
import type { Node } from "../../common/node";
import { PROVERS } from "../addons";
import { type Progress, withProgress } from "../host/wait";
import { withNamespace } from "../kube/scratch";
import { runOnNodes } from "../preflight/nodes";
import type { CheckResult } from "../preflight/results";
import { requireLogin } from "../resources/login";
import { pullImages } from "../resources/preload";
import { runScript } from "../ssh";
import { askServers, nodesReady, route, SCRATCH, startServers } from "./cluster-proofs";

/** What the checks need to know of the lab's config. */
export interface Verification {
  nodes: Node[];
  /** The add-ons that are on. */
  addons: AddonName[];
  /** The image of the test's pods, and the scripts that put it on a node and take it off again. */
  busybox: Image;
  preload: string;
  unload: string;
  /** This is given if the cluster has routes. */
  routing?: { router: Node; routeDomain: string };
}

/** Runs one check, notes how it went, and says whether it passed. */
type Attempt = (check: string, work: () => Promise<string>) => Promise<boolean>;

export async function verifyLab(
  lab: LabRecord & Required<Pick<LabRecord, "login">>,
  verification: Verification,
  progress: Progress,
): Promise<CheckResult[]> {
  const { api, user, login } = lab.login;
  const results: CheckResult[] = [];
  const attempt: Attempt = async (check, work) => {
    try {
      results.push({ check, status: "ok", message: await withProgress(progress, `Checking: ${check}`, work) });
      return true;
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      results.push({ check, status: "failed", message: error.message });
      return false;
    }
  };
  const loggedIn = await attempt("login", async () => {
    await requireLogin(lab.login);
    return `${user} is a cluster-admin, by certificate${login ? " and by password" : ""}.`;
  });
  if (!loggedIn || !(await attempt("nodes", () => nodesReady(api, verification.nodes)))) return results;

  await attempt("clean-up", async () => {
    const { busybox, preload, unload } = verification;
    const lacking = lab.machines.filter(({ role, images }) => role !== "lb" && !images?.includes(busybox.name));
    const giveImage = async (): Promise<void> => {
      for (const { connection } of lacking) await pullImages(connection, [busybox], preload, progress, progress);
    };
    await withNamespace(api, SCRATCH, () => checkPods(api, verification, giveImage, attempt));
    for (const { connection } of lacking) await runScript(connection, "remove the test image", unload);
    return "The test's pods are gone.";
  });
  for (const { targets, what, script } of lab.checks)
    results.push(...(await runOnNodes(targets, what, script)).results);
  for (const { addon, facts } of lab.proofs) await attempt(addon, () => PROVERS[addon].prove(api, facts, progress));
  for (const check of verification.addons.filter((name) => !lab.proofs.some(({ addon }) => addon === name))) {
    results.push({ check, status: "failed", message: `It is on, and no up has finished it. Run: ${labCommand("up")}` });
  }
  return results;
}

async function checkPods(
  api: ApiAccess,
  { nodes, busybox, routing }: Verification,
  giveImage: () => Promise<void>,
  attempt: Attempt,
): Promise<void> {
  let addresses: string[] = [];
  const podsRun = await attempt("pods", async () => {
    await giveImage();
    addresses = await startServers(api, nodes, busybox.name);
    return "One runs on every node.";
  });
  if (!podsRun) return;
  await attempt("traffic", async () => {
    await askServers(api, nodes, busybox.name, addresses);
    return "Each node's pod reaches one on the next node.";
  });
  await attempt("DNS", async () => {
    await askServers(api, nodes, busybox.name);
    return "Each node's pod reaches a Service by its name.";
  });
  if (routing) await attempt("route", () => route(api, routing.router, routing.routeDomain));
}
