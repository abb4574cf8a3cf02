import type { Artefact } from "../../common/artefact";
import { client } from "../../components/distributions/kubernetes/artefacts";
import { RELEASES } from "../../components/distributions/kubernetes/releases";

export const kubernetes117: Artefact = {
  kind: "conda",
  name: "Kubernetes 1.17 server",
  packages: ["kubernetes-server=1.17.5"],
};
export const etcd32: Artefact = { kind: "conda", name: "etcd 3.2", packages: ["etcd=3.2.21"] };

export const kubectl117 = client(RELEASES["1.17"]);

export const OLD_PROGRAMS = [kubernetes117, etcd32, kubectl117];
