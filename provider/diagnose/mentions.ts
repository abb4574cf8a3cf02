/** Tells from a log's words which distribution it is of, since a remedy must name only programs that are there. */
import type { Distribution } from "./remedy";

/** The strongest sign comes first. The titles of a lab's own evidence and kubeadm's own lines leave no doubt. */
const SIGNS: [Distribution, RegExp][] = [
  ["kubeadm", /=== \S{1,253}: journal of kubelet|\[preflight\] |\[kubelet-check\]|error execution phase/],
  [
    "okd",
    /openshift[_-]|origin-node|\/etc\/origin|INSTALLER STATUS|Failure summary:|OpenShift|check "\w+":|One or more checks failed|Control plane pods d|csr for nodes/,
  ],
  ["kubeadm", /kubeadm|kubespray|kubekey|kubelet\.conf|\[ERROR [A-Z]|:6443\b/],
  // OKD 3's programs are too old to say by when a certificate has expired.
  ["kubeadm", /: current time \S+ is after/],
];

export class Mentions {
  private strongest = SIGNS.length;
  /** The end of the last piece, since a word may be cut in two. */
  private seam = "";

  read(piece: string): void {
    const text = this.seam + piece;
    const found = SIGNS.slice(0, this.strongest).findIndex(([, sign]) => sign.test(text));
    if (found >= 0) this.strongest = found;
    this.seam = text.slice(-300);
  }

  get distribution(): Distribution | undefined {
    return SIGNS[this.strongest]?.[0];
  }
}
