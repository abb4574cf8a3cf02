import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { texts } from "../../provider/libvirt/xml";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const NODES = { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: {} };
const NETWORK = "okd-lab-sandbox";
const MASTER = "okd-lab-sandbox-master01";
const WORKER = "okd-lab-sandbox-node01";

/** The progress of the install step has an attempt's number only once its playbook runs on the master. */
const PLAYBOOK_RUNS = / lab-install .*\[attempt 1 of /;

scenario("a sandbox that plain pulumi builds, starts and repairs", function () {
  this.timeout(45 * 60_000);
  const project = new Project("sandbox");

  /** Nothing waits between the end of `up` and the look at the lab. */
  async function assertUpEndsHealthy(...flags: string[]) {
    const said = await project.watch("pulumi", "up", ...flags, "--yes");
    const status = await project.lab("status", "--json");
    assert.equal(JSON.parse(status).healthy, true, status);
    assert.match(said, /Kubernetes is up\./);
  }

  async function diskOf(vm: string) {
    const [path] = texts(await project.virsh("dumpxml", vm), "domain/devices/disk/source/$file");
    assert.match(path, /\.qcow2$/);
    return path;
  }

  /** A new disk gets a new path, and a new cluster a new uid. */
  async function identity() {
    const uid = await project.run("kubectl", "get", "namespace", "kube-system", "-o", "jsonpath={.metadata.uid}");
    assert.match(uid, /^[0-9a-f-]{36}$/);
    return { uid, disks: [await diskOf(MASTER), await diskOf(WORKER)] };
  }

  /** A power cut does this to the record of a pod that has just started, but only if it comes within seconds. */
  async function emptyTheMastersCniRecords() {
    const coreDns = ["--namespace=kube-system", "deployment/coredns"];
    const onTheMaster = { spec: { template: { spec: { nodeName: "master01.sandbox.test" } } } };
    await project.run("kubectl", "patch", ...coreDns, "--patch", JSON.stringify(onTheMaster));
    await project.run("kubectl", "rollout", "status", ...coreDns, "--timeout=10m");
    const command = "sudo find /var/lib/cni/results -type f -print -exec truncate --size=0 {} + && sync";
    assert.match(await project.lab("ssh", "master01", "--", command), /-eth0$/m);
  }

  before(async () => {
    project.configure({ nodes: NODES });
    await project.enter();
  });
  after(() => project.stopHypervisor());

  it("is locked after its first up was killed during the install playbook", async () => {
    // Detached, it leads a process group of its own.
    const up = project.attempt("pulumi", ["up", "--yes"], { detached: true });
    up.all?.pipe(process.stderr, { end: false });
    let killed = false;
    createInterface({ input: up.all as NodeJS.ReadableStream }).on("line", (line) => {
      if (!killed && PLAYBOOK_RUNS.test(line)) killed = process.kill(-Number(up.pid), "SIGKILL");
    });
    const { signal } = await up;
    assert.ok(killed, "up has ended before its install playbook ran");
    assert.equal(signal, "SIGKILL");
    assert.match(await project.fails("pulumi", "up", "--yes"), /the stack is currently locked/);
  });

  it("ends healthy after pulumi cancel and another up", async () => {
    await project.run("pulumi", "cancel", "--yes");
    await assertUpEndsHealthy();
  });

  it("has nothing more to change", async () => {
    await project.run("pulumi", "up", "--yes", "--expect-no-changes");
  });

  if (process.env.BENCH_UP) {
    it("has an unchanged up timed", async () => {
      const figures = await project.run("scripts/bench-up", project.stack);
      console.log(figures);
      assert.match(figures, /^ratio: \d/m);
    });
  }

  it("previews the start of a stopped lab, and starts no VM for that", async () => {
    await project.lab("stop");
    const changes = await project.changes();
    for (const node of Object.keys(NODES)) {
      assert.ok(changes.includes(`update Power lab-${node}-power`), changes.join("\n"));
    }
    assert.match(await project.succeeds("pulumi", "preview"), /node01 is off, so up starts it/);
    assert.equal((await project.virsh("list", "--name")).trim(), "");
  });

  it("ends healthy after an up of the stopped lab", () => assertUpEndsHealthy());

  it("keeps its disks and its cluster in an up --refresh, after the network and the master's VM were deleted", async () => {
    // `lab env` writes the kubeconfig, and the first one ran before there was a cluster.
    await project.enter();
    const before = await identity();
    await emptyTheMastersCniRecords();
    await project.virsh("net-destroy", NETWORK);
    await project.virsh("net-undefine", NETWORK);
    await project.virsh("destroy", MASTER);
    await project.virsh("undefine", MASTER);
    await assertUpEndsHealthy("--refresh");
    assert.deepEqual(await identity(), before);
  });

  it("leaves nothing after a destroy", async () => {
    await project.watch("pulumi", "destroy", "--yes");
    assert.deepEqual(await project.leftovers(), []);
    const { deployment } = JSON.parse(await project.run("pulumi", "stack", "export"));
    assert.deepEqual(deployment.resources ?? [], []);
  });
});
