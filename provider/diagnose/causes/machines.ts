import { ifSeen, inLab } from "../remedy";
import { NO_CONNECTION, not, type Rules } from "./rule";

const LIBVIRT = /libvirt|qemu|virsh|virerror|virt-install|\bkvm\b/;
const CONTROL_PLANE = /\((openshift|hyperkube|etcd|kube-apiserver|kubelet)\)/;

export const machines = {
  "libvirt-host-setup": {
    retry: false,
    meaning: "The hypervisor is not ready: a disk may not be opened, a tool or pool is missing, or a network clashes.",
    seen: "`Could not open '…': Permission denied`, `Network is already in use`, `Cannot reach libvirt`",
    remedy: [
      ifSeen(
        /permission|not permitted|apparmor|cannot access|could not open/,
        "For a refused disk, keep it under /var/lib/libvirt/images, where AppArmor and SELinux expect it, in folders that QEMU's user may enter.",
      ),
      ifSeen(
        /connect|reach|dial|polkit|-sock/,
        "For a connection that fails, start libvirtd, join its group and log in again.",
      ),
      ifSeen(
        /storage pool|with pool/,
        "For a pool, compare its name with `virsh pool-list --all`, and define or start it.",
      ),
      ifSeen(
        /network|bridge|listening/,
        "For a network, see `virsh net-list --all`, and start it or choose a subnet that is free.",
      ),
      ifSeen(
        /mkisofs|genisoimage|xsltproc|not found in|firmware|var store/,
        "Install the program or the firmware that is named.",
      ),
      ifSeen(
        /kvm|capabilities|virt type|architec/,
        "For KVM, switch virtualisation on in the firmware or the outer hypervisor, and load the kvm module.",
      ),
      ifSeen(/already exists/, "If the name is taken, choose another, or find out whose the existing object is."),
      "`virt-host-validate` checks the hypervisor.",
      inLab("`lab doctor` checks it for this lab, with its `storagePath` and `network.cidr`."),
    ],
    signs: [
      ["permission denied|operation not permitted", LIBVIRT, not(/publickey|ssh/)],
      ["could not open '", /permission denied/],
      ["could not open backing file|cannot access storage file|cannot access backing file"],
      ['apparmor="denied"', /profile="(libvirt-|virt-aa-helper)/],
      ["storage pool not found|no storage pool with matching|can't find storage pool|error creating storage pool"],
      ["no usable storage pool|storage source conflict with pool|unable to find any master var store"],
      ["already exists with uuid"],
      ["network not found|no network with matching name|can't retrieve network", LIBVIRT],
      ["is not active|already exists", /(network|storage pool|pool) '[^']+' (is not active|already exists)/],
      ["network is already in use|not valid: network is not running|error creating libvirt network"],
      ["failed to create listening socket", /libvirt|virbr|192\.168\.122\.1\b/],
      ["error creating bridge interface|error while activating network|error defining libvirt network"],
      ["not found|no such file", /mkisofs|genisoimage|xsltproc|qemu-img|qemu-system|qemu-kvm|virsh|libvirt-sock/],
      ["cannot reach libvirt|failed to connect to the hypervisor|failed to dial libvirt|failed to connect to libvirt"],
      ["error while connecting to libvirt|no polkit agent available|failed to initialize a valid firewall backend"],
      ["could not access kvm kernel module|failed to initialize kvm|could not find capabilities for"],
      ["could not find any guests for architec|does not support virt type|unable to find any firmware"],
    ],
  },
  "ssh-unreachable": {
    retry: true,
    meaning: "The machine did not accept the SSH connection: it is still booting, off, or at another address.",
    seen: "`UNREACHABLE!` with `Connection refused`, `timed out` or `closed by remote host`",
    remedy: [
      "Wait and run again. If it stays, check that the machine runs at that address, and that sshd is started and not behind a firewall.",
      inLab("`lab status` shows whether the VM runs."),
    ],
    signs: [
      [NO_CONNECTION, /\bssh\b|port 22\b|tcp \S+:22\b|unreachable!/, not(/ssh: handshake failed: ssh: unable/)],
      ["kex_exchange_identification|ssh_exchange_identification|during banner exchange|system is booting up"],
      ["connection closed by", /via ssh|port 22\b/, not(/sshd\[/)],
      ["unable to connect to port 22|error reading ssh protocol banner|ssh: handshake failed: eof"],
      ["make sure this host can be reached over ssh|timed out waiting for ping module|timeout waiting for ssh"],
      ["timeout when waiting for", /waiting for (search string \S+ in )?\S+:22\b/],
      ["shared connection to", /unreachable!|via ssh/],
      ["is not up after", /\d minutes/],
    ],
    causedBy: ["ssh-auth-failed", "libvirt-host-setup", "out-of-memory"],
  },
  "ssh-auth-failed": {
    retry: false,
    meaning: "The machine answered and refused the login, or ssh refused to use the key.",
    seen: "`Permission denied (publickey…)`, `UNPROTECTED PRIVATE KEY FILE`, `Host key verification failed`",
    remedy: [
      "Log in by hand with `ssh -v`, as the same user and with the same key, whose mode must be 600.",
      ifSeen(
        /host key|host identification/,
        "If the machine was set up anew, drop its old host key with `ssh-keygen -R HOST`.",
      ),
      inLab(
        "`sources.guestImage` must run cloud-init. As a last resort, `lab rebuild NODE` gives a node its key again, and loses all that is on its disk.",
      ),
    ],
    signs: [
      ["permission denied (", /denied \((publickey|password|gssapi|keyboard)/],
      ["unprotected private key file|too many authentication failures|host key verification failed"],
      ["ssh: unable to authenticate|invalid/incorrect password|remote host identification has changed"],
      ["permission denied, please try again|please login as the user|invalid/incorrect username/password"],
      ["load key ", /bad permissions|invalid format/],
      [
        "authentication failed|authentication failure|failed to authenticate",
        /unreachable!|ssh |paramiko|^"?msg"?: "?auth/,
        not(/pam_/),
      ],
    ],
  },
  "disk-full": {
    retry: false,
    meaning: "A filesystem ran out of space.",
    seen: "`No space left on device`",
    remedy: [
      "Find the full filesystem with `df -h` on the node and on its host, and free space or enlarge it.",
      inLab("`machine.disk` and `nodes.NAME.disk` set the size."),
    ],
    signs: [
      ["no space left on device|disk quota exceeded", not(/inotify|watch|cgroup/)],
      ["insufficient space in download directory|don't have enough free space|more space needed on the"],
      ["installing package", /needs \d+\w+ (more space )?on the/],
      ["nodehasdiskpressure|low on resource: ephemeral|low on resource: nodefs|low on resource: imagefs"],
      ["free data blocks which is less than minimum|database or disk is full"],
      ["100% /", /\d +100% \/(var|var\/lib\/\w+)?$/],
    ],
    proofs: [["no space left on device", /\b(write|mkdir|open) \//, not(/inotify|watch|cgroup/)]],
  },
  "out-of-memory": {
    retry: false,
    meaning: "An allocation failed or the kernel killed a process, on a node or where Ansible runs.",
    seen: "`Cannot allocate memory`, `Out of memory: Killed process`",
    remedy: [
      "Give more memory to the machine that ran short, or stop other work on it. Where Ansible runs, fewer forks need less.",
      inLab(
        "`machine.memory` and `nodes.NAME.memory` set a node's. If the host is short, have fewer or smaller nodes.",
      ),
    ],
    signs: [
      ["cannot allocate memory|fatal error: out of memory|runtime: out of memory|system oom encountered"],
      ["out of memory: kill|invoked oom-killer|cannot set up guest memory|a worker was found in a dead state"],
      ["memoryerror", /(^|[\s.])memoryerror\b/],
      ["oomkilled", not(/oomkilled\W+false/), /reason\W+oomkilled|\d\/\d +oomkilled|oomkilled\W+true/],
      ["insufficient memory", /nodes are available/],
    ],
    proofs: [["out of memory: kill", CONTROL_PLANE, not(/memory cgroup/)]],
  },
  "selinux-disabled": {
    retry: false,
    meaning: "SELinux is disabled on a node.",
    seen: "`SELinux is disabled on this host`",
    remedy: [
      "Set SELINUX=enforcing in /etc/selinux/config, `touch /.autorelabel` and reboot.",
      inLab("Use a `sources.guestImage` that has it on."),
    ],
    signs: [
      ["selinux is disabled on this host|selinux is required for openshift|requires selinux is 'enforcing'"],
      ["selinux is disabled|selinux disabled|selinux is not enabled", /sebool|semanage|semodule|seport|"msg"/],
      ["selinux policy is not managed|cannot set persistent booleans without managed policy"],
    ],
  },
} satisfies Rules;
