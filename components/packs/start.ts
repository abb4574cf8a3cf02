/** The resources and inputs by which a Lab starts from a pack. */
import * as pulumi from "@pulumi/pulumi";
import type { Node } from "../../common/node";
import { located, type PackedDisk, type PackedNode } from "../../common/packs/format";
import { ofType } from "../../common/resources";
import { withVariables } from "../../common/shell";
import type { Plan } from "../config/plan";
import type { Blueprint } from "../distributions/distribution";
import { proxyUndoScript } from "../distributions/inspection";
import { guestScript } from "../distributions/scripts";
import type { Recorded } from "../recorded";
import { LabResource, proxyInput } from "../resources";
import { firstStartProblems } from "./first-start";
import { packProblems } from "./planned";

/** It holds the public key of the lab that has made a packed node its own. */
export const OWNER_FILE = "/var/lib/okd-lab-owner";

/** A node that the pack has. */
export interface FromPack extends Pick<PackedNode, "images"> {
  /**
   * Whether disks that this run makes come from the pack. That ends when the state has the install, so that a worker
   * which is rebuilt later gets a fresh disk, and needs no file.
   */
  isUnpacked: Promise<boolean>;
  /** Its own disk, and then its further disks. */
  disks: PackedDisk[];
}

async function isInstalled(lab: string, recorded: Recorded): Promise<boolean> {
  const stored = await recorded;
  if (!stored) throw new pulumi.RunError("The stack's state cannot be read just now. Run the command again.");
  return ofType("Playbook", stored).some(({ name }) => name === `${lab}-install`);
}

export function fromPack(lab: string, { pack }: Plan, node: Node, recorded: Recorded): FromPack | undefined {
  const packed = pack?.nodes.find(({ name }) => name === node.name);
  if (!pack || !packed) return undefined;
  const disks = [packed.disk, ...packed.extraDisks].map((disk) => located(pack, disk));
  return { isUnpacked: isInstalled(lab, recorded).then((installed) => !installed), disks, images: packed.images };
}

/** The step that checks the whole pack, and the stack against it, before anything is made. */
export function checkPack(
  name: string,
  lab: Blueprint & { recorded: Recorded },
  opts: pulumi.CustomResourceOptions,
): pulumi.Resource[] {
  const { plan, distribution, recorded } = lab;
  if (!plan.pack) return [];
  const { source, id, stack } = plan.pack;
  const problems = [...packProblems(plan, distribution, false), ...firstStartProblems(lab)];
  const obstacles = problems.map(({ key, message }) => `${key} ${message}`);
  const isBlocked = isInstalled(name, recorded).then((installed) => !installed && obstacles.length > 0);
  const inputs = { source, pack: id, stack, obstacles, isBlocked, proxy: proxyInput(plan) };
  return [new LabResource("Pack", `${name}-pack`, inputs, opts)];
}

/** A script for every boot of a packed node. At the first, it takes away the packer's ways in, before sshd starts. */
export function disownScript(lab: Blueprint, publicKey: string): string {
  const { guest, copies } = lab.distribution;
  const variables = { OWNER_FILE, OWNER: publicKey, ACCOUNT: guest.user, UNDO_PROXY: proxyUndoScript(lab) };
  return withVariables({ ...variables, OF_DISTRIBUTION: copies.disown }, guestScript("disown.sh"));
}
