import assert from "node:assert/strict";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { readRecords } from "../../cli/snapshots/records";
import { blueprint } from "../../distributions";
import { needsOf } from "../../distributions/needs";
import { privateUri, removePrivateIfIdle, startPrivate } from "../../host/hypervisor";
import { defineDomain, domainState, pullPlug, shutDown, startDomain } from "../../host/libvirt/domain";
import { domainXml, withKvm } from "../../host/libvirt/domain-xml";
import { removeLab } from "../../host/libvirt/labs";
import { defineNetwork, startNetwork } from "../../host/libvirt/network";
import { createSnapshot, revertSnapshot, snapshotsOf } from "../../host/libvirt/snapshot";
import { define, virsh } from "../../host/libvirt/virsh";
import { texts } from "../../host/libvirt/xml";
import { accelerationFindings, hostFindings } from "../../host/preflight";
import type { Context } from "../../provider/handler";
import { cloudInitDisk } from "../../provider/resources/cloud-init-disk";
import { pool } from "../../provider/resources/pool";
import { volume } from "../../provider/resources/volume";
import { scratchFolder } from "../support/project";

const name = "okd-lab-dev-node01";

describe("a node's disk and power on a real libvirtd", () => {
  const root = scratchFolder();
  const [path, elsewhere] = [join(root, "disks"), join(root, "elsewhere")];
  const home = process.env.OKD_LAB_HOME;
  const warnings: string[] = [];
  const quiet = () => undefined;
  const context: Context = { name, progress: quiet, tell: quiet, exists: quiet, warn: (line) => warnings.push(line) };
  let uri: string;
  let lab: Awaited<ReturnType<typeof build>>;

  const mount = () => execa("mount", ["--bind", elsewhere, path]);
  const caching = async () => texts(await virsh(uri, "dumpxml", name), "domain/devices/disk/driver/$cache");
  /** In the hypervisor's own mount namespace. */
  const there = async (...command: string[]) => {
    const { stdout: holder } = await execa("cat", [join(root, "home/hypervisor/holder.pid")]);
    await execa("nsenter", ["-t", holder, "-m", ...command]);
  };

  async function build() {
    const site = { uri, owner: "0123456789ab", pool: "okd-lab-dev" };
    const file = join(root, "blank.qcow2");
    await execa("qemu-img", ["create", "-f", "qcow2", file, "1G"]);
    await pool.create({ ...site, path }, context);
    const base = { ...site, stem: "base", source: { kind: "local" as const, name: "image", path: file } };
    const backing = (await volume.create(base, context)).id;
    const disk = { ...site, stem: "node01", backing, sizeGiB: 1, domain: name };
    const { id } = await volume.create(disk, context);
    const seed = { ...site, volume: id, userData: "", networkConfig: "" };
    const seedId = (await cloudInitDisk.create(seed, context)).id;
    const routes = { domain: "okd.test", routeDomain: "apps.okd.test", routerAddress: "192.168.123.2" };
    await defineNetwork({ ...site, ...routes, name: site.pool, cidr: "192.168.123.0/24" });
    await startNetwork(site, site.pool);
    const hardware = { cpus: 1, memoryMiB: 64, network: site.pool, mac: "52:54:00:00:00:01", kvm: false };
    const spec = { ...site, ...hardware, name, diskPath: join(path, id), seedPath: join(path, seedId) };
    await defineDomain(uri, spec);
    const reads = [
      () => volume.read?.(id, disk),
      () => volume.read?.(backing, base),
      () => cloudInitDisk.read?.(seedId, seed),
    ];
    return { site, disk, id, spec, reads };
  }

  before(async () => {
    process.env.OKD_LAB_HOME = join(root, "home");
    for (const folder of [path, elsewhere]) mkdirSync(folder);
    await mount();
    await startPrivate(quiet);
    uri = privateUri();
    lab = await build();
  });
  after(async () => {
    await removeLab(lab.site);
    await removePrivateIfIdle();
    await execa("umount", [path]);
    if (home === undefined) delete process.env.OKD_LAB_HOME;
    else process.env.OKD_LAB_HOME = home;
  });

  const cannotLook = async (reason: RegExp) => {
    for (const read of [...lab.reads, () => readRecords(lab.site)]) await assert.rejects(async () => read(), reason);
  };
  const undefinePool = async () => {
    for (const command of ["pool-destroy", "pool-undefine"]) await virsh(uri, command, lab.site.pool);
  };

  it("is not taken for deleted while the pool is undefined, which an update mends", async () => {
    await undefinePool();
    await cannotLook(/Cannot look.* the pool is not defined/);
    assert.deepEqual(await pool.read?.("", { ...lab.site, path }), { notDefined: true });
    await pool.create({ ...lab.site, path }, context);
    for (const read of lab.reads) assert.ok(await read());
  });

  it("is not taken for deleted while storagePath is not mounted, nor once it is again", async () => {
    await there("umount", path);
    await cannotLook(/disks has none of the lab's files. If it is on a disk that is not mounted/);
    await there("mount", "--bind", elsewhere, path);
    for (const read of lab.reads) assert.ok(await read());
  });

  it("gets safe caching at its next start, also from saved memory and from a snapshot", async () => {
    await virsh(uri, "undefine", name);
    await define(uri, "define", domainXml(lab.spec).replace('cache="writeback"', 'cache="unsafe"'));
    await virsh(uri, "start", name);
    await startDomain(uri, name);
    assert.deepEqual(await caching(), ["unsafe"], "a VM that runs is left alone");
    const needs = { ...needsOf(blueprint({ libvirtUri: uri }, "The test"), "okd-lab-dev"), artefacts: [], images: [] };
    const said = (await hostFindings(needs, { patient: false })).map(({ message }) => message).join("\n");
    assert.match(said, /can ruin the disks of okd-lab-dev-node01/);

    await createSnapshot({ uri, name }, "okd-lab-old");
    await virsh(uri, "managedsave", name);
    await startDomain(uri, name);
    assert.deepEqual(await caching(), ["writeback"]);
    await revertSnapshot({ uri, name }, "okd-lab-old");
    await pullPlug(uri, name);
    assert.deepEqual(await caching(), ["writeback"]);
    await virsh(uri, "snapshot-delete", name, "okd-lab-old");
  });

  it("has a form for KVM with the host's processor, and is reported as emulated until it has that", async () => {
    const xml = withKvm(await virsh(uri, "dumpxml", "--inactive", name));
    assert.deepEqual([texts(xml, "domain/$type"), texts(xml, "domain/cpu/$mode")], [["kvm"], ["host-passthrough"]]);
    const [finding] = accelerationFindings(true, [name], []);
    assert.match(`${finding.status} ${finding.message}`, /^warning .* still emulated: okd-lab-dev-node01/);
  });

  it("keeps its power when the guest does not shut down", async () => {
    await startDomain(uri, name);
    await assert.rejects(shutDown(uri, name, 0.01), /was left running.* stop --force/);
    assert.match(await domainState(uri, name), /^running/);
    await pullPlug(uri, name);
  });

  it("keeps the snapshots that QEMU cannot grow it around", async () => {
    await execa("qemu-img", ["amend", "-o", "compat=0.10", join(elsewhere, lab.id)]);
    await createSnapshot({ uri, name }, "okd-lab-one");
    const grow = async () => volume.update?.(lab.id, lab.disk, { ...lab.disk, sizeGiB: 2 }, context);
    await assert.rejects(grow, /cannot grow the disk of node01 .* snapshot delete NAME/);
    assert.deepEqual(await snapshotsOf({ uri, name }), ["okd-lab-one"]);
    await virsh(uri, "snapshot-delete", name, "okd-lab-one");
    await grow();
  });

  it("is gone when its file alone was deleted", async () => {
    rmSync(join(elsewhere, lab.id));
    assert.equal(await lab.reads[0](), undefined);
  });

  it("lets a destroy end while the pool is undefined, and leaves no file", async () => {
    await undefinePool();
    await volume.delete?.(lab.id, lab.disk, context);
    assert.match(warnings.join(), /was not found in the pool/);
    await pool.delete?.("", { ...lab.site, path }, context);
    assert.deepEqual([readdirSync(elsewhere), await virsh(uri, "pool-list", "--all", "--name")], [[], ""]);
  });
});
