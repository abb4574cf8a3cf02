import type { Step } from "../remedy";

/**
 * Every cause, deepest first: of two in the same message, the earlier wins. The last ones say only which wait ran out.
 * `sdn-not-ready` follows the control plane and the CSRs, as no node has a network plugin until both are done.
 */
export const CAUSE_IDS = [
  "disk-full",
  "out-of-memory",
  "libvirt-host-setup",
  "ssh-auth-failed",
  "ssh-unreachable",
  "installer-checkout-wrong",
  "ansible-version",
  "python-module-missing",
  "selinux-disabled",
  "networkmanager-not-managing",
  "etcd-address-mismatch",
  "certificate-expired",
  "clock-skew",
  "yum-repo-eol",
  "registry-rate-limit",
  "registry-cert-untrusted",
  "image-not-found",
  "registry-login-refused",
  "dns-broken",
  "hostname-mismatch",
  "registry-unreachable",
  "nfs-misconfigured",
  "no-default-storage-class",
  "volume-size-mismatch",
  "inventory-invalid",
  "proxy-failed",
  "repository-invalid",
  "package-version-mismatch",
  "package-not-found",
  "yum-transient",
  "helm-release-failed",
  "helm-unavailable",
  "docker-storage-unsupported",
  "health-check-failed",
  "join-token-invalid",
  "version-unsupported",
  "swap-enabled",
  "cgroup-driver-mismatch",
  "kubeadm-leftovers",
  "kernel-not-prepared",
  "node-csr-missing",
  "service-failed",
  "control-plane-not-ready",
  "runtime-down",
  "sdn-not-ready",
  "component-not-ready",
  "host-firewall",
  "no-default-route",
  "ports-blocked",
  "source-unreachable",
] as const;

export type CauseId = (typeof CAUSE_IDS)[number];

/**
 * Plain phrases, joined by `|`, of which one must occur; then patterns that the text around it must all match. All is
 * in lower case. Patterns see a few hundred characters of one line, so that none can make a long line slow.
 */
export type Sign = [phrases: string, ...around: RegExp[]];

export interface Rule {
  /** Whether the same step, with nothing changed, can succeed. */
  retry: boolean;
  /** The failure may pass all the same if its message or proof shows this, in lower case. */
  passesIf?: RegExp;
  /** The failure will last all the same if its message or proof shows this, in lower case. */
  lastsIf?: RegExp;
  meaning: string;
  /** What the user sees, in Markdown. */
  seen: string;
  remedy: Step[];
  signs: Sign[];
  /** Signs that no healthy start prints, however slow, and that waiting does not cure. */
  proofs?: Sign[];
  /** Signs too weak to name the cause by themselves. They count where it would explain another. */
  hints?: Sign[];
  /** Signs that it is over, which take back those before them. */
  cures?: Sign[];
  /** For a cause that takes two lines to see. The first group of each sign's last pattern is a name or an address. */
  mismatch?: { wanted: Sign[]; found: Sign[]; differs(wanted: string, found: string[]): boolean };
  /** The causes that win over this one when they show outside the failed task's own message. */
  causedBy?: CauseId[];
  /** A healthy start shows its signs too, so they explain no other failure. */
  showsWhenHealthy?: boolean;
}

export type Rules = Partial<Record<CauseId, Rule>>;

/** Stands before the title of a task that failed, so that signs can name tasks. */
export const FAILED_TASK = "failed task:";

export function not(pattern: RegExp): RegExp {
  return new RegExp(`^(?!.*(?:${pattern.source}))`);
}

/** How the tools say that they got no connection. */
export const NO_CONNECTION =
  "connection refused|no route to host|network is unreachable|host is unreachable|timed out|i/o timeout|" +
  "connection reset by peer";
