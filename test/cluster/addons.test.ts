import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckResult } from "../../provider/preflight/results";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const WORKERS = ["node01", "node02"];

scenario("add-ons on a real sandbox", function () {
  this.timeout(30 * 60_000);
  const project = new Project("sandbox");
  const up = ["scripts/lab", "up", "--stack", "sandbox", "--yes", "--skip-preview"] as const;
  const on = (node: string, command: string) => project.lab("ssh", node, "--", command);
  const both = { nfs: { volumes: 2 }, registry: true };
  let master: string;
  let plain: string[];

  /** What an add-on could leave behind, in the cluster and on the nodes. */
  const everything = async () => {
    const files = "/srv/* /etc/exports.d/* /etc/containerd/certs.d/* /var/lib/okd-lab/registry";
    const look = `sudo sh -c 'ls -d ${files} 2>/dev/null; ctr -n k8s.io images list -q | grep -v sha256:; ss -Hltn "sport = 2049 or sport = 5000"; mount -t nfs4'`;
    const objects = project.run("kubectl", "get", "namespaces,pv,storageclasses,clusterroles", "-o", "name");
    return Promise.all([objects, ...["master01", ...WORKERS].map((node) => on(node, look))]);
  };

  after(() => project.stopHypervisor());

  it("comes up without any", async () => {
    await project.watch(...up);
    await project.enter();
    master = new URL((await project.outputs()).apiUrl).hostname;
    plain = await everything();
  });

  it("adds NFS and a registry, and changes nothing else", async () => {
    project.configure({ addons: both });
    const others = (await project.changes()).filter((change) => !/^create .* lab-addon-/.test(change));
    assert.deepEqual(others, ["update Preflight lab-preflight"]);
    assert.match(await project.watch(...up), /A pod on node01.* wrote to a claim, and one on node02.* read it/);
    assert.equal((await project.outputs()).addons.registry, `${master}:5000`);
  });

  it("passes lab verify, which leaves nothing", async () => {
    const { checks } = JSON.parse(await project.lab("verify", "--json")) as { checks: CheckResult[] };
    const passed = [...new Set(checks.map(({ check, status }) => `${status} ${check}`))];
    const names = ["login", "nodes", "pods", "traffic", "DNS", "clean-up", "NFS export", "nfs", "registry"];
    assert.deepEqual(passed.sort(), names.map((name) => `ok ${name}`).sort());
    assert.match(checks.findLast(({ check }) => check === "registry")?.message ?? "", /ran on all 3 nodes/);
    assert.doesNotMatch(await project.run("kubectl", "get", "namespaces,pv"), /verify/);
  });

  it("stops at a path that the server does not export, on every node", async () => {
    project.configure({ addons: { ...both, nfs: { server: master, path: "/nfs" } } });
    const said = await project.fails(...up);
    for (const node of ["master01", ...WORKERS]) {
      assert.match(said, new RegExp(`FAILED \\[nfs-misconfigured\\] ${node}: .* does not export /nfs.*mount point`));
    }
  });

  it("stops at a registry that the master reaches and the workers do not", async () => {
    const caFile = join(project.root, "ca.crt");
    writeFileSync(caFile, (await project.outputs()).caCertificate);
    const rule = `INPUT -p tcp --dport 5000 ! -s ${master} -j REJECT --reject-with icmp-host-prohibited`;
    await on("master01", `sudo iptables -I ${rule}`);
    project.configure({ addons: { ...both, registry: { url: `https://${master}:5000`, caFile } } });
    const said = await project.fails(...up);
    await on("master01", `sudo iptables -D ${rule}`);
    const failed = [...said.matchAll(/FAILED \[registry-unreachable\] (\w+): There is no route/g)].map(
      ([, node]) => node,
    );
    assert.deepEqual([...new Set(failed)].sort(), WORKERS);
    assert.doesNotMatch(said, /FAILED .* master01:/);
  });

  it("leaves nothing of them when they are turned off", async () => {
    project.configure({ addons: undefined });
    await project.watch(...up);
    assert.deepEqual(await everything(), plain);
  });

  it("is destroyed", () => project.lab("destroy", "--yes", "--skip-preview"));
});
