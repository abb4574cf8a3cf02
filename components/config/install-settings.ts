/** The keys that go into the installer's inventory. */
import { optional, z } from "zod";
import * as value from "./values";

const { section, shareable } = value;

export const COMPONENTS = ["monitoring", "service-catalog", "metrics-server", "metrics", "logging"] as const;

const A_MAP = { error: "must be a map from names to values" };
const groupName = value.matching(/^[a-z0-9][a-z0-9.-]*$/, "the name of a node group, such as node-config-compute");
const variables = z.record(z.string(), z.unknown(), A_MAP).prefault({});
const localPath = value.matching(/^\P{Cc}+$/u, "a local path");

export const nodeVariables = z
  .looseObject(
    {
      openshift_node_group_name: optional(groupName).describe(
        "On OKD, the node joins this node group, which is one of the installer's or one of your `openshift_node_groups`. By default the node's role decides its group.",
      ),
    },
    A_MAP,
  )
  .optional()
  .describe("This node gets these inventory variables, which override `install.variables` and stay text as those do.");

export const install = section({
  attempts: shareable(value.wholeNumber(1, 20).prefault(3)).describe(
    "One `up` tries each phase of the install this many times before it gives up.",
  ),
  components: z
    .array(shareable(value.oneOf(COMPONENTS)), { error: "must be a list, such as [monitoring]" })
    .prefault([])
    .describe("The lab installs these optional parts of OKD, and preloads their images."),
  variables: variables.describe(
    "These Ansible inventory variables override the lab's own. `plan` rejects those that cannot work.",
  ),
  expressions: variables.describe(
    "These are inventory variables too, but Ansible evaluates the Jinja in them, such as `{{ inventory_dir }}/ca.crt`.",
  ),
  files: z
    .union([localPath, z.record(z.string(), localPath)], {
      error: "must be a folder's path, or a map from names to local files, such as {certs/ca.crt: ~/pki/ca.crt}",
    })
    .optional()
    .describe(
      "These files are copied to the first master as secrets, into `{{ inventory_dir }}`. Give a folder, or a map from a name there to a local file. The limit is 200 files and 1 MiB in all.",
    ),
}).prefault({});
