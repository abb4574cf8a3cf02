import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Copy, RegistryFacts } from "../../common/addons/registry";
import { LabError } from "../../common/errors";
import type { ApiAccess } from "../../common/kubeconfig";
import { cachePath, withScratch } from "../../common/paths";
import { throughTunnel } from "../../common/remote";
import { imageFolder } from "../cache/images";
import { trySkopeo } from "../cache/skopeo";
import { endOfOutput } from "../host/run";
import { eventually, type Progress } from "../host/wait";
import { clusterNodes, json } from "../kube/api";
import { awaitPod, find, runPod } from "../kube/objects";
import { withNamespace } from "../kube/scratch";
import type { Prover } from "./prover";

const SCRATCH = "okd-lab-verify-registry";

async function push({ ca, tunnel }: ApiAccess, host: string, { image, as }: Copy, progress: Progress): Promise<void> {
  const cwd = await imageFolder(image, progress);
  progress(`Pushing ${as}`);
  await withScratch(async (trusted) => {
    await writeFile(join(trusted, "ca.crt"), ca);
    // Docker 1.13 reads no OCI manifest.
    const options = ["--quiet", "--format=v2s2", `--src-shared-blob-dir=${cachePath("blobs")}`];
    const args = ["copy", ...options, `--dest-cert-dir=${trusted}`, "oci:.:image", `docker://${host}/${as}`];
    const result = await trySkopeo(args, { cwd, env: tunnel && throughTunnel(tunnel) });
    if (result.status !== 0) throw new LabError(`Could not push ${as} to ${host}:\n${endOfOutput(result)}`);
  });
}

/** A tag that is there may be the user's own push, so it stays unless the config now names another image for it. */
export async function copiesToPush(registry: ApiAccess, copies: Copy[], earlier: Copy[] = []): Promise<Copy[]> {
  const wanted: Copy[] = [];
  for (const copy of copies) {
    const [repository, tag = "latest"] = copy.as.split(":");
    const listed = await find<{ tags: string[] | null }>(registry, `/v2/${repository}/tags/list`);
    const isAnother = earlier.some(({ as, image }) => as === copy.as && image.name !== copy.image.name);
    if (isAnother || !listed?.tags?.includes(tag)) wanted.push(copy);
  }
  return wanted;
}

export const prover: Prover<RegistryFacts> = {
  async check({ ca, tunnel }, { host, own }) {
    if (!own) return `The nodes are set up for your registry ${host}.`;
    const registry = { server: `https://${host}`, ca, tunnel };
    const { repositories } = await json<{ repositories: string[] }>(registry, "/v2/_catalog?n=1000");
    return `${host} answers, with ${repositories.length} repositories.`;
  },

  async bringUp(api, facts, progress, earlier) {
    const { host, own } = facts;
    if (own) {
      progress("Waiting for the registry");
      await awaitPod(api, own.namespace, "app=registry");
      await eventually(120, () => prover.check(api, facts));
      const registry = { ...api, server: `https://${host}` };
      const copies = await copiesToPush(registry, [own.probe, ...own.copies], earlier?.own?.copies);
      for (const copy of copies) await push(api, host, copy, progress);
    }
    return prover.check(api, facts);
  },

  async prove(api, facts, progress) {
    const { host, own } = facts;
    if (!own) return prover.check(api, facts);
    await push(api, host, own.probe, progress);
    const nodes = [...(await clusterNodes(api)).keys()];
    const container = { image: `${host}/${own.probe.as}`, imagePullPolicy: "Always", command: ["true"] };
    progress("Running that image on every node");
    await withNamespace(api, SCRATCH, () =>
      Promise.all(
        nodes.map((nodeName) => runPod(api, SCRATCH, `on-${nodeName.split(".")[0]}`, container, { nodeName })),
      ),
    );
    return `An image that was pushed to ${host} ran on all ${nodes.length} nodes.`;
  },
};
