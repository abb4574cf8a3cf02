import * as pulumi from "@pulumi/pulumi";
import type { ApiAccess } from "../../common/kubeconfig";
import { isControlPlane } from "../../common/node";
import { withVariables } from "../../common/shell";
import type { Blueprint } from "../distributions/distribution";
import { guestScript } from "../distributions/scripts";
import { type Machine, powerOf } from "../machine";
import { LabResource } from "../resources";
import { packedPlan } from "./planned";
import { OWNER_FILE } from "./start";

interface TakeoverArgs extends Blueprint {
  machines: Machine[];
  api: pulumi.Output<ApiAccess>;
}

/** The step that brings the packed cluster back. */
export function takeOver(name: string, args: TakeoverArgs, opts: pulumi.CustomResourceOptions): pulumi.Resource[] {
  const { plan, distribution, machines, api } = args;
  if (!plan.pack) return [];
  const { renewal } = distribution.copies;
  const packed = machines.filter((machine) => machine.fromPack);
  const nodes = packed.map(({ node, connection, publicKey }) => {
    // Only a worker can be rebuilt alone.
    const INSTALLED = isControlPlane(node.role) ? "/" : distribution.guest.inspection(plan).installed;
    const script = guestScript("packed-node.sh") + (renewal?.check ?? "");
    const check = publicKey.apply((OWNER) => withVariables({ OWNER_FILE, OWNER, INSTALLED }, script));
    return { node: node.name, fqdn: node.fqdn, isMember: node.role !== "lb", connection, check };
  });
  const leftOut = packedPlan(plan.pack).nodes.filter((node) => !plan.nodes.some(({ name }) => name === node.name));
  const inputs = {
    api,
    power: powerOf(packed),
    nodes: pulumi.output(nodes),
    leftOut: leftOut.map(({ fqdn }) => fqdn),
    approve: distribution.cluster.upkeep.approve?.(nodes.map(({ fqdn }) => fqdn)),
    caFolder: distribution.access.caFolder,
    giveCertificate: renewal?.giveCertificate,
  };
  return [new LabResource("Takeover", `${name}-takeover`, inputs, opts)];
}
