import * as pulumi from "@pulumi/pulumi";
import type { Blueprint } from "./distributions/distribution";
import type { Installer } from "./installer";
import type { Machine } from "./machine";
import { LabResource } from "./resources";

const SET = "inventory";

/** Stores the inventory's own users on every master, if it lists any. `opts` must wait for the admin's password. */
export function storeInventoryUsers(
  name: string,
  { plan, distribution, machines, installer }: Blueprint & { machines: Machine[]; installer: Installer },
  opts: pulumi.CustomResourceOptions,
): void {
  const passwords = distribution.access.passwords(plan);
  if (!passwords || !Object.keys(passwords.inventoryUsers).length) return;
  const masters = machines.filter(({ node }) => node.role === "master");
  const inputs = {
    what: "store the inventory's users",
    script: pulumi.secret(passwords.store(SET, passwords.inventoryUsers)),
    undo: passwords.store(SET, {}),
    targets: pulumi.output(masters.map(({ node, connection }) => ({ node: node.name, connection }))),
    volumes: pulumi.all(masters.map(({ volume }) => volume)),
  };
  new LabResource("Script", `${name}-inventory-users`, inputs, { ...opts, deletedWith: installer.install });
}
