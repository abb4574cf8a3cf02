/** What differs between the Kubernetes versions that a lab can have. */
import type { Plan } from "../../config/plan";

export interface Release {
  versions: { kubernetes: string; etcd: string; coredns: string; pause: string };
  runtime: "docker" | "containerd";
  /** The runtime's Debian package. */
  runtimePackage: string;
  /** Words for the guest's kernel, beside those of every guest. */
  kernelArguments?: string;
  cniVersion: string;
  kubeletFlags: string;
  /** What lets `kubectl drain` evict a pod that has an emptyDir. */
  drainFlag: string;
}

export const RELEASES: Record<NonNullable<Plan["kubernetesVersion"]>, Release> = {
  "1.34": {
    versions: { kubernetes: "1.34.3", etcd: "3.4.16", coredns: "1.8.4", pause: "3.10.1" },
    runtime: "containerd",
    runtimePackage: "containerd",
    cniVersion: "1.0.0",
    kubeletFlags: "",
    drainFlag: "--delete-emptydir-data",
  },
  "1.17": {
    versions: { kubernetes: "1.17.5", etcd: "3.4.16", coredns: "1.8.4", pause: "3.1" },
    runtime: "docker",
    runtimePackage: "docker.io",
    // Its kubelet knows only cgroup v1. Docker starts no container where AppArmor is on and its tools are missing.
    kernelArguments: "systemd.unified_cgroup_hierarchy=0 apparmor=0",
    cniVersion: "0.3.1",
    // With CSIMigration the kubelet exits when the API stays away for half a minute, as it does while a master starts.
    kubeletFlags: "--cni-bin-dir=/usr/lib/cni --feature-gates=CSIMigration=false",
    drainFlag: "--delete-local-data",
  },
};

export const DEFAULT_VERSION = "1.34";

export function releaseOf(plan: Plan): Release {
  return RELEASES[plan.kubernetesVersion ?? DEFAULT_VERSION];
}
