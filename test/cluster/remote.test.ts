import assert from "node:assert/strict";
import { Project } from "../support/project";
import { type Hypervisor, overSsh, startHypervisor, wire } from "../support/remote";
import { scenario } from "../support/scenario";

const [MASTER, WORKER] = ["192.168.125.159", "192.168.125.158"];

scenario("a sandbox on two hypervisors, with its master behind SSH", function () {
  this.timeout(30 * 60_000);
  const project = new Project("sandbox");
  const lab = (...args: string[]) => project.watch("scripts/lab", "--stack", "sandbox", ...args);
  const listening = () => project.run("ss", "-Hltn", "src", "127.0.0.1");
  let far: Hypervisor;
  let near: Hypervisor;

  before(async () => {
    [far, near] = [await startHypervisor(), await startHypervisor()];
    await wire(far, near);
    await far.inside("ip address add 192.168.125.1/24 dev br0");
    // This host is on the near end of the bridge, with a route to the worker alone.
    await project.run(
      "sh",
      "-ec",
      `ip link add near type veth peer name desk netns ${near.holder}
      ip address add 192.168.125.2/32 dev near; ip link set near up; ip route add ${WORKER} dev near`,
    );
    await near.inside("ip link set desk master br0 up");
    const { uri, path } = await overSsh(far);
    project.env.PATH = path;
    project.configure({
      libvirtUri: uri,
      network: { bridge: "br0", cidr: "192.168.125.0/24" },
      nodes: {
        master01: { role: "master", cpus: 2, memory: "3GiB", address: MASTER },
        node01: { address: WORKER, libvirtUri: near.uri },
      },
      addons: { registry: true },
    });
  });
  after(() => Promise.all([far.stop(), near.stop()]));

  it("comes up with no route to the master, and one VM on each", async () => {
    assert.match(await project.fails("ip", "route", "get", MASTER), /unreachable/);
    assert.match(await lab("up", "--yes"), /Kubernetes is up/);
    const running = [await far.virsh("list", "--name"), await near.virsh("list", "--name")];
    assert.deepEqual(running, ["okd-lab-sandbox-master01", "okd-lab-sandbox-node01"]);
  });

  it("opens the tunnel again in lab env, for kubectl and pulumi", async () => {
    const [, port, pid] = /:(2\d{4}) .*pid=(\d+)/.exec(await project.run("ss", "-Hltnp")) ?? [];
    process.kill(Number(pid), "SIGKILL");
    await project.enter();
    assert.match(await project.lab("kubeconfig"), new RegExp(`proxy-url: socks5://127.0.0.1:${port}`));
    assert.equal((await project.run("kubectl", "get", "nodes")).match(/ Ready /g)?.length, 2);
    await project.run("pulumi", "preview", "--refresh", "--expect-no-changes");
  });

  it("has VMs and pods that reach each other", async () => {
    assert.match(await project.lab("ssh", "master01", "--", `bash -c 'head -n 1 </dev/tcp/${WORKER}/22'`), /^SSH-2/);
    await lab("verify");
  });

  it("is saved and restored across both", async () => {
    await lab("snapshot", "save");
    assert.match(await lab("snapshot", "restore", "--yes"), /The cluster is healthy/);
  });

  it("is destroyed on both, and its tunnel closed", async () => {
    await lab("destroy", "--yes");
    assert.deepEqual([await far.leftovers(), await near.leftovers(), await listening()], [[], [], ""]);
  });
});
