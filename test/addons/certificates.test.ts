import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { kubeconfig } from "../../common/kubeconfig";
import { okd } from "../../components/distributions/okd";
import { obtainFolder } from "../../provider/cache";
import { json } from "../../provider/kube/api";
import { list } from "../../provider/kube/objects";
import { scratchFolder } from "../support/project";
import { type Cluster, startCluster } from "./cluster";
import { kubectl117 } from "./programs";

const PATH = "/apis/certificates.k8s.io/v1beta1/certificatesigningrequests";
const [OURS, BOOTSTRAPPER] = ["system:node:node01.okd.test", "system:serviceaccount:openshift-infra:node-bootstrapper"];

describe("OKD's approval of node certificates, on a real API server", () => {
  let cluster: Cluster;
  before(async () => (cluster = await startCluster()));
  after(() => cluster.stop());

  it("takes our nodes' own requests, and no other", async () => {
    const own = `/O=system:nodes/CN=${OURS}`;
    const requests: Record<string, [user: string, subject: string, names?: string]> = {
      "yes-renewal": [OURS, own],
      "yes-expired": [BOOTSTRAPPER, own],
      "yes-server": [OURS, own, "DNS:node01.okd.test,DNS:node01,IP:192.168.123.158"],
      "yes-with-empty-name": [OURS, own, `DER:300a8206${Buffer.from("node01").toString("hex")}8200`],
      "unknown-node": [BOOTSTRAPPER, "/O=system:nodes/CN=system:node:stranger.okd.test"],
      "other-user": ["developer", own],
      "other-node": ["system:node:master01.okd.test", own],
      "other-name": [OURS, own, "DNS:node01.okd.test,DNS:kubernetes.default"],
      "other-group": [OURS, `/O=system:masters${own}`],
      "bootstrapped-server": [BOOTSTRAPPER, own, "DNS:node01.okd.test"],
    };
    for (const [name, [user, subject, names]] of Object.entries(requests)) {
      const key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout /dev/null";
      const { stdout } = await execa.command(
        `openssl req -new ${key} -subj ${subject}${names ? ` -addext subjectAltName=${names}` : ""}`,
      );
      const headers = { "Impersonate-User": user, "Impersonate-Group": "system:masters" };
      await json({ ...cluster.api, headers }, PATH, { metadata: { name }, spec: { request: btoa(stdout) } });
    }

    // kubectl has the same verbs as oc, without `adm`.
    const folder = scratchFolder();
    const kubectl = join(await obtainFolder(kubectl117, console.error), "kubectl");
    writeFileSync(join(folder, "config"), kubeconfig("lab", "admin", cluster.api));
    writeFileSync(join(folder, "oc"), `#!/bin/sh\nshift; [ "$1" != adm ] || shift; exec ${kubectl} "$@"\n`, {
      mode: 0o755,
    });
    const env = { PATH: `${folder}:${process.env.PATH}`, KUBECONFIG: join(folder, "config"), HOME: folder };
    const approve = async () =>
      (
        await execa("bash", ["-c", okd.cluster.upkeep.approve?.(["master01.okd.test", "node01.okd.test"]) ?? ""], {
          env,
        })
      ).stdout;

    assert.deepEqual((await approve()).split("\n"), Array(4).fill("node01.okd.test"));
    const all = await list<{ metadata: { name: string }; status: { conditions?: unknown } }>(cluster.api, PATH);
    const approved = all.filter(({ status }) => status.conditions).map(({ metadata }) => metadata.name);
    assert.deepEqual(approved, ["yes-expired", "yes-renewal", "yes-server", "yes-with-empty-name"]);
    assert.equal(await approve(), "");
  });
});
