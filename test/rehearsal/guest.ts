import { readFolder, readText } from "../../components/distributions/files";
import { debianImage } from "../../components/distributions/kubernetes/artefacts";

/** Stands in for the CentOS image: real cloud-init, sshd, Docker and Ansible, with scripts for yum, rpm, createrepo, nmcli and oc. */
export const standInGuest = debianImage(["docker.io", "apache2-utils"], ["kube-apiserver", "etcd"], {
  ...readFolder(__dirname, "guest"),
  // The same tuning as the sandbox's nodes get, which only saves the test time.
  "usr/local/sbin/tune-for-emulation": readText(
    __dirname,
    "../../components/distributions/kubernetes/guest/tune-for-emulation.sh",
  ),
  "etc/systemd/system/emulated.service.d/tune.conf":
    "[Service]\nExecStart=/bin/sh /usr/local/sbin/tune-for-emulation\n",
});
