import { readFolder } from "../../distributions/files";
import { debianImage } from "../../distributions/kubernetes/artefacts";

/** Stands in for the CentOS image: real cloud-init, sshd, Docker and Ansible, with scripts for yum, rpm, createrepo, nmcli and oc. */
export const standInGuest = debianImage(
  ["docker.io", "apache2-utils"],
  ["kube-apiserver", "etcd"],
  readFolder(__dirname, "guest"),
);
