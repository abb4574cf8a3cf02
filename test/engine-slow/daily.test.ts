import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { tryLock } from "../../provider/host/lock";
import { waitFor } from "../../provider/host/wait";
import { texts } from "../../provider/libvirt/xml";
import { killLibvirtd } from "../support/faults";
import { type BlankLab, blankLab } from "../support/machines";
import type { Project } from "../support/project";
import { scenario } from "../support/scenario";

const NODES = { master01: { role: "master" }, node01: {} };
const [MASTER, WORKER] = Object.keys(NODES).map((name) => `okd-lab-dev-${name}`);
const SMALL = { cpus: 1, memory: "256MiB", disk: "2GiB" };

scenario("daily use on a real libvirtd", () => {
  let lab: BlankLab;
  let project: Project;
  const refuses = (...args: string[]) => project.fails("scripts/lab", ...args);
  const running = async () => (await project.virsh("list", "--state-running", "--name")).trim().split("\n").sort();
  const snapshots = async () => {
    const lists = [MASTER, WORKER].map((domain) => project.virsh("snapshot-list", domain, "--name"));
    return (await Promise.all(lists)).map((list) => list.match(/(?<=okd-lab-)\w+/g)?.join() ?? "");
  };
  const plugged = async () => (await project.inside("ip", "-o", "link")).match(/vnet\d+.* master okd-/g)?.length;

  before(async () => {
    lab = await blankLab(["123.158", "123.159", "123.160", "142.159"].map((end) => `192.168.${end}`));
    project = lab.project;
    // The first test takes the memory down to SMALL's, which all the others expect.
    project.configure({ nodes: NODES, machine: { ...SMALL, memory: "300MiB" } });
    await project.up();
  });
  after(() => lab.end());

  describe("a snapshot", () => {
    it("has every VM, and leaves them running", async () => {
      await project.lab("snapshot", "save", "one");
      assert.deepEqual(
        [await snapshots(), await running()],
        [
          ["one", "one"],
          [MASTER, WORKER],
        ],
      );
      assert.match(await project.virsh("snapshot-list", MASTER), /paused/);
      assert.match(await project.lab("snapshot", "list"), /^one .* running +yes$/m);
    });

    it("is refused for a bad, taken or unknown name, or without consent", async () => {
      assert.match(await refuses("snapshot", "save", "../x"), /cannot name a snapshot/);
      assert.match(await refuses("snapshot", "save", "one"), /has a snapshot one already/);
      assert.match(await refuses("snapshot", "restore", "two", "--yes"), /has no snapshot two. It has one/);
      for (const verb of ["restore", "delete"])
        assert.match(await refuses("snapshot", verb, "one"), /is lost.* add --yes/);
      assert.deepEqual(await snapshots(), ["one", "one"]);
    });

    it("is not restored while another run changes the stack", async () => {
      const release = tryLock(join(project.root, "home/locks/stacks/okd-lab/dev"));
      assert.match(await refuses("snapshot", "restore", "--yes"), /Another run is changing/);
      release?.();
      const locks = join(project.root, "home/state/.pulumi/locks/organization/okd-lab/dev");
      mkdirSync(locks, { recursive: true });
      writeFileSync(join(locks, "a.json"), JSON.stringify({ pid: 1, hostname: `not-${hostname()}` }));
      assert.match(await refuses("snapshot", "restore", "--yes"), /A run on not-.* is changing/);
      rmSync(join(locks, "a.json"));
    });

    it("that fails on one VM leaves none half made and none paused", async () => {
      // A raw disk can hold no snapshot.
      const raw = join(project.root, "raw");
      await project.run("truncate", "-s", "1M", raw);
      await project.virsh("attach-disk", WORKER, raw, "vdc", "--live");
      assert.match(await refuses("snapshot", "save", "two"), /Could not save node01/);
      assert.deepEqual(
        [await snapshots(), await running()],
        [
          ["one", "one"],
          [MASTER, WORKER],
        ],
      );
      assert.doesNotMatch((await project.leftovers()).join(), /two/);
    });

    it("does not block a resize, and takes size and state back", async () => {
      // With no terminal, the flag is consent enough.
      await project.lab("stop", "--force");
      project.configure({ machine: { cpus: 2, memory: "512MiB", disk: "3GiB" } });
      await project.up();
      await project.lab("stop", "--force");
      // Without its disk the master cannot be reverted, and the state must then still have the new size.
      const [path] = texts(await project.virsh("dumpxml", MASTER), "domain/devices/disk/source/$file");
      const disk = join(project.root, "home/hypervisor", path);
      renameSync(disk, `${disk}.away`);
      assert.match(await refuses("snapshot", "restore", "one", "--yes"), /restored only in part/);
      renameSync(`${disk}.away`, disk);
      const besidesPower = (await project.changes()).filter((line) => !line.startsWith("update Power "));
      assert.deepEqual(besidesPower, []);
      await project.lab("start");
      await project.lab("snapshot", "restore", "one", "--yes");
      assert.deepEqual(await running(), [MASTER, WORKER]);
      assert.match(await project.virsh("dominfo", MASTER), /CPU\(s\): +1\n[^]*Max memory: +262144/);
      project.configure({ machine: SMALL });
      await project.up("--refresh", "--expect-no-changes");
    });

    it("is refused when the disk is too small for the memory", async () => {
      const pool = "/var/lib/libvirt/images/okd-lab-dev";
      const there = (...command: string[]) => project.run("nsenter", "-t", project.holder, "-m", ...command);
      await there("sh", "-ec", 'cd "$0"; mount -t tmpfs -o size=101M tmpfs "$0"; cp -- *.json "$0"', pool);
      const said = await refuses("snapshot", "save", "big");
      await there("umount", pool);
      await project.virsh("pool-refresh", "okd-lab-dev");
      assert.match(said, /takes up to 512MiB, and the pool okd-lab-dev .* has 10\dMiB free/);
      assert.deepEqual(await snapshots(), ["one", "one"]);
    });

    it("is not restored once machines were added, removed or rebuilt", async () => {
      project.configure({ nodes: { master01: NODES.master01, node02: {} } });
      assert.match(await project.up(), /warning: Data is lost: node01 loses its disk/);
      assert.match(await refuses("snapshot", "restore", "--yes"), /node02 was added, and node01 was removed/);
      project.configure({ nodes: NODES });
      await project.up();
      const { snapshots: listed } = JSON.parse(await project.lab("snapshot", "list", "--json"));
      assert.deepEqual(listed[0].obstacles, ["node01 was rebuilt"]);
    });

    it("is deleted, and the user's own is not", async () => {
      await project.virsh("snapshot-create-as", MASTER, "mine");
      await project.lab("snapshot", "delete", "one", "--yes");
      assert.equal((await project.virsh("snapshot-list", MASTER, "--name")).trim(), "mine");
      assert.doesNotMatch((await project.leftovers()).join(), /snapshot/);
    });
  });

  it("stops the worker first and starts it last, for a change of memory", async () => {
    project.configure({ machine: SMALL });
    const up = project.attempt("pulumi", ["up", "--yes", "--skip-preview"]);
    let said = "";
    up.all?.on("data", (chunk) => (said += chunk));
    for (const [node, domain] of [
      ["node01", WORKER],
      ["master01", MASTER],
    ]) {
      assert.ok(await waitFor(150, async () => said.includes(`Resizing ${node}`), 0.2), said);
      // A blank guest does not shut down by itself.
      await project.virsh("destroy", domain);
    }
    assert.equal((await up).exitCode, 0, said);
    assert.match(said, /Resizing master01[^]*Waiting for master01 to boot[^]*Waiting for node01 to boot/);
    assert.deepEqual(await running(), [MASTER, WORKER]);
  });

  it("destroys nothing for a rebuild with a taken range or a misspelt image", async () => {
    const before = await project.leftovers();
    await project.run("ip", "route", "add", "192.168.77.0/24", "dev", "lo");
    project.configure({ network: { cidr: "192.168.77.0/24" } });
    const whole = await refuses("rebuild", "--yes");
    await project.run("ip", "route", "delete", "192.168.77.0/24");
    project.configure({ network: undefined, extraImages: ["ngnix"] });
    const worker = await refuses("rebuild", "node01", "--yes");
    project.configure({ extraImages: undefined });
    assert.match(whole, /the cluster is lost[^]*nothing was destroyed[^]*the interface lo has 192.168.77.0/);
    assert.match(worker, /node01 loses its disk[^]*nothing was destroyed[^]*Cannot get \S*ngnix/);
    assert.deepEqual([await project.leftovers(), await running()], [before, [MASTER, WORKER]]);
  });

  it("starts, the master first, after the hypervisor has rebooted", async () => {
    await project.virsh("managedsave", WORKER);
    await project.virsh("net-autostart", "okd-lab-dev", "--disable");
    await project.stopHypervisor();
    assert.match(await project.lab("status"), /Next: scripts\/lab start/);
    assert.match(await project.succeeds("scripts/lab", "start"), /Starting master01[^]*Starting node01/);
    assert.deepEqual([await running(), await plugged()], [[MASTER, WORKER], 2]);
  });

  it("starts after libvirtd has died while it was starting the network", async () => {
    await killLibvirtd(project);
    await waitFor(10, async () => (await project.attempt("virsh", ["uri"])).failed, 0.1);
    await project.run("nsenter", "-t", project.holder, "-m", "rm", "/run/libvirt/network/okd-lab-dev.xml");
    await project.lab("start");
    assert.equal((await project.virsh("net-list", "--name")).trim(), "okd-lab-dev");
    assert.equal(await plugged(), 2);
  });

  it("plugs running guests into a network that up has made anew", async () => {
    await project.virsh("net-destroy", "okd-lab-dev");
    await project.virsh("net-undefine", "okd-lab-dev");
    await project.up("--refresh");
    assert.equal(await plugged(), 2);
  });

  it("lets another network in only in route mode", async () => {
    // Two namespaces stand in for a guest on the lab's bridge and for a cluster on another network.
    const attach = (
      name: string,
      net: string,
      link: string,
    ) => `unshare -n sleep 60 >/dev/null 2>&1 & ${name}=$!; sleep 0.3
      ip link add ${name} type veth peer name eth0 netns $${name}; ${link}; ip link set ${name} up
      nsenter -t $${name} -n sh -ec 'ip address add ${net}.9/24 dev eth0; ip link set eth0 up; ip route add default via ${net}.1'`;
    const knock = () =>
      project.inside(
        "bash",
        "-ec",
        `bridge=$(ip -o link show type bridge | grep -o 'okd-[0-9a-f]*' | head -n 1)
      ${attach("guest", "192.168.123", 'ip link set guest master "$bridge"')}
      ${attach("other", "192.168.9", "ip address add 192.168.9.1/24 dev other")}
      nsenter -t $guest -n ${process.execPath} -e 'net.createServer((s) => s.end("in")).listen(80)' >/dev/null 2>&1 & server=$!
      until nsenter -t $guest -n ss -Hltn | grep -q :80; do sleep 0.1; done
      nsenter -t $other -n bash -c 'cat </dev/tcp/192.168.123.9/80' 2>&1 || true
      ip link delete guest; ip link delete other; kill $guest $other $server`,
      );
    assert.match(await knock(), /refused/);
    project.configure({ network: { mode: "route" } });
    await project.up();
    assert.deepEqual([await knock(), await plugged()], ["in", 2]);
  });

  describe("beside a second lab", () => {
    const second = (...args: string[]) => project.succeeds("scripts/lab", "--stack", "two", ...args);
    const names = async () =>
      JSON.parse(await project.lab("list", "--json")).labs.map(({ name }: { name: string }) => name);
    const build = async () => assert.match(await second("up", "--yes", "--skip-preview"), /created/);
    const write = (config: Record<string, unknown>) => {
      project.configure(config);
      copyFileSync(project.stackFile, join(project.folder, "Pulumi.two.yaml"));
      project.edit("Pulumi.two.yaml", (text) => text.replace(/^encryptionsalt.*/m, ""));
    };
    let mine: string[];

    it("refuses the same range, names a free one, and warns of the same domain", async () => {
      mine = await project.leftovers();
      write({ nodes: { master01: NODES.master01 } });
      assert.match(
        await refuses("--stack", "two", "doctor"),
        /okd-lab-dev has 192.168.123.0\/24. Choose another range, such as 192.168.140.0/,
      );
      write({ network: { cidr: "192.168.142.0/24" } });
      assert.match(await second("doctor"), /domain okd.test is also that of the libvirt network okd-lab-dev/);
      write({ domain: "two.test" });
    });

    it("lists both, and outlives the other's destroy", async () => {
      await build();
      assert.deepEqual(await names(), ["okd-lab-dev", "okd-lab-two"]);
      assert.match(
        await refuses("list", "--remove", "okd-lab-two", "--yes"),
        /has its state here. Run: .* destroy --stack two/,
      );
      await second("destroy", "--yes", "--skip-preview");
      assert.deepEqual([await project.leftovers(), await running(), await plugged()], [mine, [MASTER, WORKER], 2]);
      const ask = 'dns.setServers(["192.168.123.1"]); dns.resolve4("node01.okd.test", (e, a) => console.log(a.join()))';
      assert.equal(await project.inside("node", "-e", ask), "192.168.123.158");
    });

    it("removes the other when its state was lost, after asking", async () => {
      await build();
      await project.run("pulumi", "stack", "rm", "two", "--force", "--yes");
      assert.match(await refuses("list", "--remove", "okd-lab-two"), /loses its 1 VMs.* add --yes/);
      assert.match(await refuses("list", "--remove", "three", "--yes"), /No lab is called three/);
      await project.lab("list", "--remove", "okd-lab-two", "--yes");
      assert.deepEqual([await names(), await project.leftovers()], [["okd-lab-dev"], mine]);
    });
  });
});
