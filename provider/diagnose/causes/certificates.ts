import { ifSeen, inLab, kubeadm, okd } from "../remedy";
import { not, type Rules } from "./rule";

const DOWNLOAD = /peer's|curl|urlopen|\/v2\/|repomd|release file/;
const IN_CLUSTER = new RegExp(`^(?![^]*(?:${DOWNLOAD.source}))`);

const RENEWAL = [
  ifSeen(
    DOWNLOAD,
    "For a public site, update the ca-certificates package. Any other site's owner must renew its certificate.",
  ),
  kubeadm(
    ifSeen(
      IN_CLUSTER,
      "To renew the cluster's, run `kubeadm certs renew all` on each master (before 1.20, `kubeadm alpha certs renew all`), restart the control plane's pods, and copy admin.conf again.",
    ),
  ),
  kubeadm(
    ifSeen(
      /client certificate/,
      "That leaves out a kubelet's own certificate, for which the master must write a new kubelet.conf with `kubeadm kubeconfig user`.",
    ),
  ),
  okd(ifSeen(IN_CLUSTER, "To renew the cluster's, run playbooks/redeploy-certificates.yml with the same inventory.")),
  inLab(ifSeen(IN_CLUSTER, "docs/guides/certificates.md has the steps.")),
];

export const certificates = {
  "certificate-expired": {
    retry: false,
    meaning: "A certificate has run out.",
    seen: "`certificate has expired or is not yet valid: current time … is after …`",
    remedy: [
      "Check with `date` that the clock is right. If it is, renew the certificate, which keeps the cluster and its data.",
      ...RENEWAL,
    ],
    signs: [
      ["certificate has expired", /current time \S+ is after/],
      ["certificate has expired", not(/or is not yet/)],
      ["client certificate is expired|client certificate in /etc/kubernetes/kubelet.conf is expired"],
      ["cluster certificates found to be expired|certificates are expired"],
    ],
  },
  "clock-skew": {
    retry: false,
    meaning:
      "By a machine's clock, a certificate is not valid yet, or no longer. In an install, that means the clocks disagree.",
    seen: "`x509: certificate has expired or is not yet valid`",
    remedy: [
      "Compare `date` on every machine, the hypervisor too. Correct those that are wrong, keep chronyd running, and run again. If the clocks agree, read the certificate's dates with `openssl x509 -noout -dates`, and renew it.",
      ...RENEWAL,
    ],
    signs: [
      ["certificate has expired or is not yet valid|certificate is not yet valid|certificate is not valid yet"],
      ["is not valid yet (invalid for another|clock difference against peer"],
    ],
  },
} satisfies Rules;
