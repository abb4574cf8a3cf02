/** The keys that go into the installer's inventory. */
import { optional, z } from "zod";
import * as value from "./values";

const { section, shareable } = value;

export const COMPONENTS = ["monitoring", "service-catalog", "metrics-server"] as const;

const groupName = value.matching(/^[a-z0-9][a-z0-9.-]*$/, "the name of a node group, such as node-config-compute");

export const nodeVariables = section({
  openshift_node_group_name: optional(groupName).describe(
    "On OKD, the node joins this node group, which is one of the installer's or one of your `openshift_node_groups`. By default the node's role decides its group.",
  ),
}).optional();

export const install = section({
  attempts: shareable(value.wholeNumber(1, 20).prefault(3)).describe(
    "One `up` tries each phase of the install this many times before it gives up.",
  ),
  components: z
    .array(shareable(value.oneOf(COMPONENTS)), { error: "must be a list, such as [monitoring]" })
    .prefault([])
    .describe("The lab installs these optional parts of OKD, and preloads their images."),
  variables: z
    .record(z.string(), z.unknown(), { error: "must be a map from names to values" })
    .prefault({})
    .describe("These Ansible inventory variables override the lab's own. `plan` rejects those that cannot work."),
}).prefault({});
