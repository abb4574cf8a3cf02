import { stringify } from "yaml";
import { prefixOf } from "./addresses";
import type { Node } from "./node";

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

export function userData(node: Node, access: GuestAccess): string {
  return `#cloud-config\n${toYaml({
    // On every boot cloud-init would set the short name, and map the full one to loopback, where etcd does not listen.
    preserve_hostname: true,
    manage_etc_hosts: false,
    bootcmd: [["sh", "-c", 'echo "$0" >/etc/hostname && hostname "$0"', node.fqdn]],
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

/** Version 1, with DNS on the subnet: the form that CentOS 7's cloud-init turns into a correct ifcfg file. */
export function networkConfig(node: Node, { cidr, gateway, dns }: Record<"cidr" | "gateway" | "dns", string>): string {
  const subnet = { type: "static", address: `${node.address}/${prefixOf(cidr)}`, gateway, dns_nameservers: [dns] };
  return toYaml({ version: 1, config: [{ type: "physical", name: "eth0", mac_address: node.mac, subnets: [subnet] }] });
}
