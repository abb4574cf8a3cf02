import assert from "node:assert/strict";
import type { Project } from "./project";

/** Reads each node's own record of its kubeadm calls, which outlasts every attempt. */
export async function assertNeverReset(project: Project, nodes: string[]) {
  for (const node of nodes) {
    const calls = await project.lab("ssh", node, "--", "sudo grep '^--- kubeadm' /var/log/okd-lab/kubeadm.log");
    assert.match(calls, /kubeadm (init|join)/, node);
    assert.doesNotMatch(calls, /kubeadm reset/, node);
  }
}
