import * as pulumi from "@pulumi/pulumi";
import type { Passwords } from "../distributions/distribution";
import type { Machine } from "../machine";
import { LabResource } from "../resources";

export interface PasswordSet {
  passwords: Passwords;
  machines: Machine[];
  /** The set's name in the password file. It continues "the passwords of the ...". */
  set: "users" | "inventory";
  /** By user. */
  hashes: pulumi.Input<Record<string, string>>;
}

/** Each master reads a password file of its own, so all of them get the set. `opts` must wait for the admin's password. */
export function storePasswords(
  name: string,
  { passwords, machines, set, hashes }: PasswordSet,
  opts: pulumi.CustomResourceOptions,
): pulumi.CustomResource {
  const masters = machines.filter(({ node }) => node.role === "master");
  const inputs = {
    what: `store the passwords of the ${set}`,
    script: pulumi.secret(hashes).apply((known) => passwords.store(set, known)),
    undo: passwords.store(set, {}),
    targets: pulumi.output(masters.map(({ node, connection }) => ({ node: node.name, connection }))),
    volumes: pulumi.all(masters.map(({ volume }) => volume)),
  };
  return new LabResource("Script", name, inputs, opts);
}
