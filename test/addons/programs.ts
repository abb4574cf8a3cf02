import { client } from "../../distributions/kubernetes/artefacts";
import { RELEASES } from "../../distributions/kubernetes/releases";
import type { Artefact } from "../../plan/artefact";

export const kubernetes117: Artefact = {
  kind: "conda",
  name: "Kubernetes 1.17 server",
  packages: ["kubernetes-server=1.17.5"],
};
export const etcd32: Artefact = { kind: "conda", name: "etcd 3.2", packages: ["etcd=3.2.21"] };

export const kubectl117 = client(RELEASES["1.17"]);

export const OLD_PROGRAMS = [kubernetes117, etcd32, kubectl117];
