import { ifSeen, inLab, okd } from "../remedy";
import { PULL_CAUSES } from "./registries";
import { FAILED_TASK, type Rules } from "./rule";

const MEMORY = /available memory|memory_availability|\[error mem\]|memtotal_mb|memory is too small/;
const DISK = /disk space|disk_availability/;
const IMAGES = /images are not avail|docker_image_availability/;
const PROCESSORS = /\[error numcpu\]/;

/** A check that has failed with none of the messages that have a cause of their own. */
function unexplained(check: RegExp): RegExp {
  const known =
    /than requested|multiple minor|requested version|dependency res|necessary packages|storage driver|threshold/;
  return new RegExp(`^(?![^]*(?:${known.source}))[^]*${check.source}`);
}

export const healthChecks = {
  "health-check-failed": {
    retry: false,
    meaning: "A check before the install has failed.",
    seen: "`One or more checks failed`, `[ERROR NumCPU]`, `[ERROR Mem]`",
    remedy: [
      ifSeen(MEMORY, "For memory, give the machine what the check asks for."),
      okd(ifSeen(MEMORY, "openshift_check_min_host_memory_gb lowers that limit.")),
      inLab(ifSeen(MEMORY, "`machine.memory` sets the size, and `allowUndersized` accepts less.")),
      ifSeen(
        DISK,
        "For disk space, enlarge the filesystem that is named. openshift_check_min_host_disk_gb lowers that limit.",
      ),
      inLab(ifSeen(DISK, "`machine.disk` sets the size.")),
      ifSeen(PROCESSORS, "For processors, give the master at least two."),
      inLab(ifSeen(PROCESSORS, "`machine.cpus` sets their number.")),
      ifSeen(
        IMAGES,
        "The check for images gives no reason, so run `skopeo inspect docker://IMAGE` on that node. It tells a wrong name or tag (oreg_url, openshift_image_tag) from a missing login, proxy or DNS server.",
      ),
      ifSeen(
        unexplained(/package_availability/),
        "For package_availability, run `yum update --assumeno` on that node, and enable the repositories that are missing.",
      ),
      ifSeen(
        unexplained(/package_version/),
        "For package_version, enable the repository of the release that openshift_release names, and no other.",
      ),
      ifSeen(
        unexplained(/docker_storage/),
        "For docker_storage, see that Docker runs, and read the storage driver in `docker info`.",
      ),
      "Then run again.",
      okd(
        "The `Details` of the failure summary name every check that failed. openshift_disable_check skips one that you are sure of.",
      ),
    ],
    signs: [
      ["one or more checks failed|required container images are not available|required docker images are not avail"],
      ["below minimum recommended|too far below recommended value|[error numcpu]|[error mem]"],
      ["ansible_memtotal_mb >="],
      [FAILED_TASK, /run health checks|stop if memory is too small/],
    ],
    causedBy: [...PULL_CAUSES, "yum-repo-eol", "yum-transient", "package-not-found", "python-module-missing"],
  },
  "docker-storage-unsupported": {
    retry: false,
    meaning: "Docker's storage is of a kind that OKD does not support, or is nearly full.",
    seen: '`check "docker_storage"`, about loopback devices, the backing storage or a threshold',
    remedy: [
      ifSeen(/is higher than threshold/, "If it is nearly full, enlarge the filesystem or the thin pool."),
      ifSeen(/kernel version/, "For overlay storage, update the kernel."),
      "Read the storage driver in `docker info`.",
      okd("For a test cluster, add docker_storage to openshift_disable_check."),

      ifSeen(
        /backing storage|loopback|unsupported docker storage|d_type/,
        "For a lasting one, give Docker a blank disk, with overlay2 on XFS. That erases the disk, and loses the node's images and containers.",
      ),
    ],
    signs: [
      ["as the backing storage|'overlay2' are only supported|use of loopback devices with the docker"],
      ["detected unsupported docker storage driver|docker reports it is using a storage pool named"],
      ["is higher than threshold", /usage percentage/],
    ],
  },
} satisfies Rules;
