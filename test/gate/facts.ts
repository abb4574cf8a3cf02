import type { Node } from "../../common/node";

/** A CentOS 7.9 guest of this size, as Ansible would find it after a preload. */
export function facts({ fqdn, name, address, cpus, memoryMiB, diskGiB }: Node) {
  const all = {
    distribution: "CentOS",
    distribution_version: "7.9",
    distribution_major_version: "7",
    os_family: "RedHat",
    architecture: "x86_64",
    kernel: "3.10.0-1160.el7.x86_64",
    pkg_mgr: "yum",
    service_mgr: "systemd",
    python: { version: { major: 2 } },
    python_version: "2.7.5",
    selinux: { status: "enabled", mode: "enforcing", type: "targeted" },
    system_vendor: "QEMU",
    product_name: "KVM",
    product_version: "1",
    virtualization_type: "kvm",
    virtualization_role: "guest",
    date_time: { epoch: "1700000000", iso8601: "2023-11-14T22:13:20Z" },
    env: { HOME: "/root", PATH: "/shared/bin" },
    user_id: "root",
    swaptotal_mb: 0,
    processor_vcpus: cpus,
    fqdn,
    nodename: fqdn,
    hostname: name,
    default_ipv4: { address, interface: "eth0", mtu: 1500 },
    all_ipv4_addresses: [address],
    memtotal_mb: memoryMiB - 370,
    mounts: [{ mount: "/", size_total: diskGiB * 2 ** 30, size_available: (diskGiB - 10) * 2 ** 30 }],
  };
  return Object.fromEntries(Object.entries(all).map(([key, value]) => [`ansible_${key}`, value]));
}
