import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { prefixOf } from "./addresses";
import type { Node } from "./node";
import { withVariables } from "./shell";

/** The name of `bootScript` on the first-boot disk. */
export const SEED_SCRIPT = "boot.sh";

interface GuestAccess {
  user: string;
  publicKey: string;
  hostPublicKey: string;
  hostPrivateKey: string;
}

/** cloud-init reads YAML 1.1, where a bare MAC can be a number and `no` is false. */
function toYaml(value: unknown): string {
  return stringify(value, { version: "1.1", lineWidth: 0 });
}

/** `firstScript` runs as root in every boot, before the keys are set. */
export function userData(node: Node, access: GuestAccess, firstScript?: string): string {
  return `#cloud-config\n${toYaml({
    // On every boot cloud-init would set the short name, and map the full one to loopback, where etcd does not listen.
    preserve_hostname: true,
    manage_etc_hosts: false,
    bootcmd: [
      ["sh", "-c", 'echo "$0" >/etc/hostname && hostname "$0"', node.fqdn],
      ...(firstScript ? [["bash", "-c", firstScript]] : []),
    ],
    users: [
      {
        name: access.user,
        shell: "/bin/bash",
        sudo: "ALL=(ALL) NOPASSWD:ALL",
        ssh_authorized_keys: [access.publicKey],
      },
    ],
    ssh_pwauth: false,
    ssh_keys: { ed25519_private: access.hostPrivateKey, ed25519_public: access.hostPublicKey },
  })}`;
}

/** For a packed node, whose installer may have added to the network settings that it has. */
export const KEEP_NETWORK = toYaml({ config: "disabled" });

/** Version 1, with DNS on the subnet: the form that CentOS 7's cloud-init turns into a correct ifcfg file. */
export function networkConfig(node: Node, { cidr, gateway, dns }: Record<"cidr" | "gateway" | "dns", string>): string {
  const subnet = { type: "static", address: `${node.address}/${prefixOf(cidr)}`, gateway, dns_nameservers: [dns] };
  return toYaml({ version: 1, config: [{ type: "physical", name: "eth0", mac_address: node.mac, subnets: [subnet] }] });
}

/** The same settings as a script, for a prepared image that boots without cloud-init. */
export function bootScript(
  node: Node,
  { cidr, gateway }: Record<"cidr" | "gateway", string>,
  access: GuestAccess,
  firstScript = "",
): string {
  const variables = {
    FQDN: node.fqdn,
    ADDRESS: `${node.address}/${prefixOf(cidr)}`,
    GATEWAY: gateway,
    ACCOUNT: access.user,
    PUBLIC_KEY: access.publicKey,
    HOST_KEY: access.hostPrivateKey,
    HOST_PUBLIC_KEY: access.hostPublicKey,
    FIRST_SCRIPT: firstScript,
  };
  return withVariables(variables, readFileSync(join(__dirname, "first-boot.sh"), "utf8"));
}
