import assert from "node:assert/strict";
import { texts } from "../../provider/libvirt/xml";
import { guestDisks } from "../support/guest-disks";
import { type BlankLab, blankLab } from "../support/machines";
import type { Project } from "../support/project";
import { scenario } from "../support/scenario";

const WORKER = "okd-lab-dev-node01";
const SMALL = { cpus: 1, memory: "256MiB", disk: "2GiB" };

scenario("a node's further disks on a real libvirtd", () => {
  let lab: BlankLab;
  let project: Project;
  const configure = (...disks: string[]) =>
    project.configure({ nodes: { master01: { role: "master" }, node01: { disks } } });
  /** The kinds of the worker's disks, as its guest would find them. */
  const attached = async () =>
    (await guestDisks(WORKER, (...args) => project.virsh(...args))).map(
      (file) => /-(disk\d)-/.exec(file)?.[1] ?? file.split(".").at(-1),
    );
  const files = async () => (await project.leftovers()).filter((file) => /-disk\d-/.test(file)).sort();
  const sizeGiB = async (device: string) =>
    Number(/Capacity: +(\d+)/.exec(await project.virsh("domblkinfo", WORKER, device))?.[1]) / 2 ** 30;
  /** A blank guest cannot shut down, and its disks can be opened only while it is off. */
  const stop = () => project.lab("stop", "--force");
  /** Runs a command of qemu-io on the first further disk. A read fails unless it finds its pattern. */
  const onDisk = async (command: string) => {
    const path = texts(await project.virsh("dumpxml", WORKER), "domain/devices/disk/source/$file")[1];
    await project.run("nsenter", "-t", project.holder, "-m", "qemu-io", "-f", "qcow2", "-c", command, path);
  };

  before(async () => {
    lab = await blankLab(["192.168.123.158", "192.168.123.159"]);
    project = lab.project;
    configure("1GiB");
    project.configure({ machine: SMALL });
    await project.up();
  });
  after(() => lab.end());

  it("are there from the first boot, blank, with a serial, and in the plan", async () => {
    assert.deepEqual(await attached(), ["qcow2", "disk1", "iso"]);
    assert.deepEqual(texts(await project.virsh("dumpxml", WORKER), "domain/devices/disk/serial"), ["disk1"]);
    assert.deepEqual(await project.changes("--refresh"), []);
    assert.match(await project.lab("plan"), /^node01.* 2GiB \+ 1GiB /m);
    await stop();
    await onDisk("read -P 0 0 1M");
  });

  it("go back with a snapshot", async () => {
    await onDisk("write -P 1 0 1M");
    await project.lab("start");
    await project.lab("snapshot", "save", "one");
    await stop();
    await onDisk("write -P 2 0 1M");
    await project.lab("snapshot", "restore", "one", "--yes");
    await stop();
    await onDisk("read -P 1 0 1M");
  });

  it("keep their data over a resize and another disk, which the older snapshot does not fit", async () => {
    configure("1GiB", "3GiB");
    project.configure({ machine: { ...SMALL, memory: "300MiB" } });
    await project.up();
    assert.deepEqual(await attached(), ["qcow2", "disk1", "disk2", "iso"]);
    const said = await project.fails("scripts/lab", "snapshot", "restore", "one", "--yes");
    assert.match(said, /the disk \/dev\/vdc of node01 was added. Nothing was changed/);
    await project.lab("snapshot", "save", "two");
  });

  it("grow while the VM runs", async () => {
    const boot = await project.virsh("domid", WORKER);
    configure("2GiB", "3GiB");
    await project.up();
    assert.deepEqual([await sizeGiB("vdb"), await project.virsh("domid", WORKER)], [2, boot]);
  });

  it("are all left as they are when the first is taken out of the list", async () => {
    const before = await files();
    configure("3GiB");
    const said = await project.fails("pulumi", "up", "--yes", "--skip-preview");
    assert.match(said, /cannot change from \[2GiB, 3GiB\] to \[3GiB\]/);
    assert.deepEqual([await files(), await sizeGiB("vdb")], [before, 2]);
  });

  it("lose the last one with a warning, and its snapshot can still be deleted", async () => {
    await stop();
    configure("2GiB");
    assert.match(await project.succeeds("pulumi", "preview"), /Data is lost: node01 loses its further disk \/dev\/vdc/);
    await project.up();
    assert.deepEqual([await attached(), (await files()).length], [["qcow2", "disk1", "iso"], 1]);
    assert.match(await project.lab("snapshot", "list"), /^one .* yes\ntwo .* no: .*vdc of node01 was removed$/m);
    await stop();
    await project.lab("snapshot", "delete", "two", "--yes");
    await onDisk("read -P 1 0 1M");
  });

  it("are blank after a rebuild, which says so and lets them shrink", async () => {
    configure("1GiB");
    assert.match(await project.fails("scripts/lab", "rebuild", "node01"), /node01 loses its further disk \/dev\/vdb/);
    await project.lab("rebuild", "node01", "--yes");
    assert.deepEqual([await sizeGiB("vdb"), (await files()).length], [1, 1]);
    await stop();
    await onDisk("read -P 0 0 1M");
  });

  it("go with the lab", async () => {
    await lab.destroy();
    assert.deepEqual(await project.leftovers(), []);
  });
});
