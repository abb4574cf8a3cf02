/** KubeSphere 2.1.1, put in by its own installer from the user's copy of its images. */
import { CONSOLE_PORT, type KubeSphereFacts } from "../../../common/addons/kubesphere";
import { userPath } from "../../../common/artefact";
import type { Problem } from "../../../common/errors";
import { formatMiB } from "../../../common/size";
import { masterOf, type Plan } from "../../config/plan";
import type { Addon } from "../addon";
import { imageFrom, IMAGES, INSTALLER_IMAGE, type Settings } from "./images";
import { objects } from "./objects";

const KEY = "addons.kubesphere";
const CLAIMS = 4;
const LEAST_MEMORY_MIB = 8192;

function sourceProblems({ registry, archive }: Settings): Problem[] {
  if (registry && archive) return [{ key: KEY, message: "has both registry and archive. Keep one." }];
  if (!registry && !archive) {
    const message =
      "needs registry or archive: KubeSphere's public images were withdrawn in 2025, and no other copy is known " +
      "to be trustworthy. Name your own; docs/guides/addons/kubesphere.md lists the images.";
    return [{ key: KEY, message }];
  }
  if (!archive || !userPath(archive).includes(":")) return [];
  const message = `is ${userPath(archive)}, but skopeo takes no path with a colon. Move it.`;
  return [{ key: `${KEY}.archive`, message }];
}

function sizeProblems({ addons: { nfs }, nodes, allowUndersized }: Plan): Problem[] {
  const problems: Problem[] = [];
  if (nfs?.provisioner === "pool" && nfs.volumes < CLAIMS) {
    const message = `is ${nfs.volumes}, but KubeSphere claims ${CLAIMS}. Raise it, or set provisioner: dynamic.`;
    problems.push({ key: "addons.nfs.volumes", message });
  }
  const memory = nodes.reduce((sum, { memoryMiB }) => sum + memoryMiB, 0);
  if (memory < LEAST_MEMORY_MIB && !allowUndersized) {
    const message =
      `needs ${formatMiB(LEAST_MEMORY_MIB)} of memory over all nodes, and they have ${formatMiB(memory)}. ` +
      "Raise machine.memory, or set allowUndersized: true to try anyway.";
    problems.push({ key: KEY, message });
  }
  return problems;
}

export const kubesphere: Addon<"kubesphere", KubeSphereFacts> = {
  after: ["nfs", "registry"],
  holds: { proof: { losses: ["KubeSphere loses its accounts, its workspaces and the claims in its namespaces"] } },

  problems(settings, { plan }) {
    if (plan.distribution === "okd") {
      const message =
        "cannot run on OKD: KubeSphere 2.1.1 needs Kubernetes 1.15 to 1.17, OKD 3.11 is 1.11, and both own the same " +
        'monitoring CRDs. Remove it, or use a lab with distribution: kubernetes and kubernetesVersion: "1.17".';
      return [{ key: KEY, message }];
    }
    if (plan.kubernetesVersion === "1.17") return [...sourceProblems(settings), ...sizeProblems(plan)];
    const message =
      'needs kubernetesVersion: "1.17", since its installer refuses 1.18 and later. Remove it, or set that on a new lab.';
    return [{ key: KEY, message }];
  },

  parts(settings, { plan }) {
    const console = `http://${masterOf(plan).address}:${CONSOLE_PORT}`;
    return {
      // No node is tainted, so any pod may land on any of them.
      images: () => IMAGES.map((name) => imageFrom(settings, name)),
      steps: [],
      objects: objects(settings),
      facts: {
        image: imageFrom(settings, INSTALLER_IMAGE).name,
        attempts: plan.install.attempts,
        console,
        // The installer waits 15 minutes for the console, and says nothing even when it gives up.
        patienceSeconds: 20 * 60,
      },
      outputs: { kubesphereConsole: console },
    };
  },
};
