import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type BlankLab, blankLab } from "../support/machines";
import { type Project, scratchFolder } from "../support/project";
import { type Hypervisor, overSsh, startHypervisor } from "../support/remote";
import { scenario } from "../support/scenario";

const [MASTER, WORKER] = ["192.168.141.159", "192.168.141.158"];
const master01 = { role: "master", address: MASTER };

scenario("machines on two hypervisors behind SSH", () => {
  const saved = { ...process.env };
  let far: Hypervisor;
  let other: Hypervisor;
  let sshd: Awaited<ReturnType<typeof overSsh>>;
  let lab: BlankLab;
  let project: Project;
  let second: string;

  before(async () => {
    [far, other] = [await startHypervisor(), await startHypervisor()];
    sshd = await overSsh(far);
    // One SSH server leads to both daemons, and to the one sshd that stands in for the guests.
    second = sshd.uri.replace(far.socket, other.socket);
    Object.assign(process.env, { PATH: sshd.path, OKD_LAB_HOME: scratchFolder() });
    const config = {
      libvirtUri: sshd.uri,
      network: { bridge: "br0", cidr: "192.168.141.0/24" },
      machine: { cpus: 1, memory: "256MiB" },
      nodes: { master01, node01: { address: WORKER, libvirtUri: second, disks: ["1GiB"] } },
    };
    lab = await blankLab([MASTER, WORKER], async (made) => made.configure(config), ["nsenter", "-t", far.holder, "-n"]);
    project = lab.project;
  });
  after(async () => {
    Object.assign(process.env, saved);
    if (!saved.OKD_LAB_HOME) delete process.env.OKD_LAB_HOME;
    await Promise.all([far.stop(), other.stop(), lab.guest.stop()]);
  });

  it("says which hypervisor lacks the bridge", async () => {
    await other.inside("ip link set br0 down; ip link set br0 name br1");
    assert.match(
      await project.fails("pulumi", "up", "--yes", "--skip-preview"),
      new RegExp(`${other.socket} has no bridge br0`),
    );
    await other.inside("ip link set br1 name br0; ip link set br0 up");
  });

  it("builds each where it belongs, and reaches it with no route", async () => {
    await project.lab("up", "--yes", "--skip-preview");
    assert.deepEqual(
      [await far.virsh("list", "--name"), await other.virsh("list", "--name")],
      ["okd-lab-dev-master01", "okd-lab-dev-node01"],
    );
    assert.match(await other.virsh("domblklist", "okd-lab-dev-node01"), /vdb .*node01-disk1-/);
    assert.match(await other.inside("ip -o link show master br0"), /vnet/);
    await project.fails("ip", "route", "get", WORKER);
    assert.match(await project.lab("ssh", "node01", "--", "echo $SSH_CONNECTION"), new RegExp(`${WORKER} 22$`));
    const { labs } = JSON.parse(await project.lab("list", "--json"));
    assert.deepEqual(
      labs.map(({ name, uri }: Record<string, string>) => [name, uri]),
      [
        ["okd-lab-dev", sshd.uri],
        ["okd-lab-dev", second],
      ],
    );
  });

  it("refuses to move a node", async () => {
    const file = readFileSync(project.stackFile, "utf8");
    project.configure({ nodes: { master01, node01: { address: WORKER } } });
    assert.match(await project.fails("pulumi", "preview"), /hypervisor of node01 cannot change.*rebuild .*node01/);
    project.edit("Pulumi.dev.yaml", () => file);
  });

  it("refuses a second spelling of one hypervisor", async () => {
    const file = readFileSync(project.stackFile, "utf8");
    const node02 = { address: "192.168.141.9", libvirtUri: sshd.uri.replace("root@", "") };
    project.configure({
      nodes: { master01, node01: { address: WORKER, libvirtUri: second, disks: ["1GiB"] }, node02 },
    });
    assert.match(
      await project.fails("pulumi", "up", "--yes", "--skip-preview"),
      /already has under another libvirtUri/,
    );
    project.edit("Pulumi.dev.yaml", () => file);
  });

  it("changes nothing while one hypervisor is out of reach", async () => {
    await project.run("mv", other.socket, join(other.folder, "aside"));
    for (const command of ["stop --force", "snapshot save", "up", "destroy"]) {
      assert.match(
        await project.fails("scripts/lab", ...command.split(" "), "--yes"),
        /Cannot reach libvirt at qemu\+ssh.*\n.*by key/,
      );
    }
    await project.run("mv", join(other.folder, "aside"), other.socket);
    assert.equal(await far.virsh("list", "--name", "--without-snapshot"), "okd-lab-dev-master01");
  });

  it("cleans both in a destroy", async () => {
    await project.lab("destroy", "--yes", "--skip-preview");
    assert.deepEqual([await far.leftovers(), await other.leftovers()], [[], []]);
  });
});
