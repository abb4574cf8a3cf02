import type { Inputs } from "../../common/resources";
import { withVariables } from "../../common/shell";
import { atCreationOnly, type Context, type Handler } from "../handler";
import { awaitHealthy } from "../health/cluster";
import { waitForAll, whileProgressing, withProgress } from "../host/wait";
import { clusterNodes } from "../kube/api";
import { clusterSigner } from "../kube/client-certificates";
import { remove } from "../kube/objects";
import { runScript } from "../ssh";

type Takeover = Inputs["Takeover"];
type PackedNode = Takeover["nodes"][number];

async function renewCertificates(
  { nodes, caFolder, giveCertificate = "" }: Takeover,
  expired: PackedNode[],
  { tell }: Context,
): Promise<void> {
  const [master] = nodes as [PackedNode];
  const sign = await clusterSigner(master.connection, caFolder);
  for (const { node, fqdn, connection } of expired) {
    const { certificate, key } = await sign(`system:node:${fqdn}`, "system:nodes");
    await runScript(
      connection,
      "renew the node's certificate",
      withVariables({ PEM: certificate + key }, giveCertificate),
    );
    tell(`Renewed the certificate of ${node}`);
  }
}

/**
 * A packed cluster that is this lab's own and runs again. Until a node has reported, the API tells what it knew on the
 * day of the pack, so no later step could trust it.
 */
export const takeover: Handler<Takeover> = {
  onChange: atCreationOnly("api", "power", "nodes", "leftOut", "approve", "caFolder", "giveCertificate"),

  async create(inputs, context) {
    const { api, nodes, leftOut, approve } = inputs;
    const said = await waitForAll(
      nodes.map(({ connection, check }) => runScript(connection, "take the node over", check)),
    );
    const saying = (word: string): PackedNode[] => nodes.filter((_node, index) => said[index]?.trim() === word);
    if (saying("expired").length) await renewCertificates(inputs, saying("expired"), context);

    await withProgress(context.progress, "Waiting for the API", () => whileProgressing(600, () => clusterNodes(api)));
    // A worker that has been rebuilt since a failed run joins afterwards, as any new one does.
    const gone = [...leftOut, ...saying("fresh").map(({ fqdn }) => fqdn)];
    for (const fqdn of gone) await remove(api, `/api/v1/nodes/${fqdn}`);
    const members = nodes.filter(({ fqdn, isMember }) => isMember && !gone.includes(fqdn));
    await awaitHealthy(
      { api, members, namespaces: [], approve },
      { began: performance.timeOrigin, pods: "all" },
      context,
    );
  },
};
