import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../provider/host/wait";
import { assertDiffAgrees } from "../support/agreement";
import { assertNeverReset } from "../support/kubeadm";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const WORKERS = ["node01", "node02"];

function web(node: string) {
  const metadata = { name: node, labels: { app: node } };
  const command = ["sh", "-c", `echo ${node} >/tmp/index.html && exec httpd -f -p 8080 -h /tmp`];
  const containers = [{ name: "web", image: "okd-lab.invalid/busybox:stable", command }];
  return [
    { apiVersion: "v1", kind: "Pod", metadata, spec: { nodeName: `${node}.sandbox.test`, containers } },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata,
      spec: { selector: metadata.labels, ports: [{ port: 80, targetPort: 8080 }] },
    },
  ];
}

scenario("the sandbox stack, with nothing standing in", function () {
  this.timeout(30 * 60_000);
  const project = new Project("sandbox");
  const kubeconfig = join(project.root, "kubeconfig");
  const kubectl = (...args: string[]) => project.run("kubectl", "--kubeconfig", kubeconfig, ...args);
  const ready = async () => (await kubectl("get", "nodes", "--no-headers")).match(/^\S+(?= +Ready )/gm);

  after(() => project.stopHypervisor());

  it("comes up from nothing, with no reset", async () => {
    assert.match(await project.watch("scripts/lab", "up", "--stack", "sandbox", "--yes"), /Kubernetes is up/);
    await assertNeverReset(project, ["master01", ...WORKERS]);
  });

  it("has three Ready nodes, seen as the admin user", async () => {
    await project.enter();
    writeFileSync(kubeconfig, await project.lab("kubeconfig"));
    const { userInfo } = JSON.parse(await kubectl("auth", "whoami", "-o", "json")).status;
    assert.deepEqual([userInfo.username, userInfo.groups], ["admin", ["system:authenticated"]]);
    assert.deepEqual(
      await ready(),
      ["master01", ...WORKERS].map((node) => `${node}.sandbox.test`),
    );
    assert.equal(JSON.parse(await project.lab("status", "--json")).healthy, true);
  });

  it("runs pods on both workers that reach each other by Service name", async () => {
    const file = join(project.root, "web.json");
    writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items: WORKERS.flatMap(web) }));
    await kubectl("create", "--validate=false", "-f", file);
    await kubectl("wait", "--for=condition=Ready", "--timeout=300s", "pod", ...WORKERS);
    for (const [from, to] of [WORKERS, WORKERS.toReversed()]) {
      assert.equal(await eventually(240, () => kubectl("exec", from, "--", "wget", "-qO-", `http://${to}`)), to);
    }
  });

  it("has nothing more to change", async () => {
    await project.run("pulumi", "preview", "--expect-no-changes");
  });

  it("changes nothing at a second up", async () => {
    const said = await project.lab("up", "--yes");
    assert.match(said, /Previewing update[^]*Updating [^]*Resources:\n +\d+ unchanged\n/);
    assert.match(said, /Kubernetes is up/);
  });

  const nodes = { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: {}, node02: {} };
  const set = (config: Record<string, unknown>) => () => project.configure(config);
  const append = (path: string, text: string) => () => project.edit(path, (before) => before + text);
  const changes: [name: string, change: () => unknown, steps: number | RegExp][] = [
    [
      "a comment",
      () => [append("Pulumi.sandbox.yaml", "# more\n")(), append("components/config/plan.ts", "// more\n")()],
      0,
    ],
    ["memory", set({ nodes: { ...nodes, node01: { memory: "3GiB" } } }), 1],
    ["a larger disk", set({ nodes: { ...nodes, node01: { disk: "30GiB" } } }), 2],
    ["a smaller disk", set({ nodes: { ...nodes, node01: { disk: "15GiB" } } }), /node01 has 20GiB and cannot shrink/],
    ["a new node", set({ nodes: { ...nodes, node03: {} } }), 11],
    ["a removed node", set({ nodes: { ...nodes, node02: undefined } }), 10],
    ["a password", () => project.run("pulumi", "config", "set", "--secret", "adminPassword", "another"), 0],
    ["an admin name", set({ adminUser: "root" }), 3],
    ["an extra image", set({ extraImages: ["nginx"] }), 3],
    ["an inventory variable", set({ install: { variables: { answer: 42 } } }), 2],
    ["a guest script", append("components/distributions/kubernetes/guest/prepare.sh", "true\n"), 3],
    ["a new domain", set({ domain: "other.test" }), /domain would change from sandbox.test/],
  ];
  for (const [name, change, steps] of changes) {
    it(`lab diff agrees with a real preview about ${name}`, async () => {
      await project.commit();
      await change();
      await assertDiffAgrees(project, steps);
      await project.revert();
    });
  }

  it("leaves nothing after pulumi destroy, with one VM off, one deleted by hand, and a refresh", async () => {
    await project.virsh("destroy", "okd-lab-sandbox-master01");
    await project.virsh("destroy", "okd-lab-sandbox-node01");
    await project.virsh("undefine", "okd-lab-sandbox-node01");
    await project.run("pulumi", "refresh", "--yes", "--skip-preview");
    await project.run("pulumi", "destroy", "--yes");
    assert.deepEqual(await project.leftovers(), []);
  });

  it("stops the private libvirtd with lab destroy", async () => {
    await project.lab("destroy", "--yes");
    assert.ok(!existsSync(join(project.root, "home/hypervisor")));
  });
});
