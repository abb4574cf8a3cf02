import execa from "execa";
import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import type { Context } from "../../provider/handler";
import { awaitBoot, switchOn } from "../../provider/health/machines";
import { consoleLog, removeConsoleLogs } from "../../provider/libvirt/console-log";
import { defineDomain, domainState, pullPlug, shutDown, startDomain } from "../../provider/libvirt/domain";
import { domainXml, filesOf, withKvm } from "../../provider/libvirt/domain-xml";
import { removeLab } from "../../provider/libvirt/labs";
import { defineNetwork, startNetwork } from "../../provider/libvirt/network";
import { privateUri, removePrivateIfIdle, startPrivate } from "../../provider/libvirt/private-daemon";
import { createSnapshot, revertSnapshot, snapshotsOf } from "../../provider/libvirt/snapshot";
import { requireVolume } from "../../provider/libvirt/storage";
import { define, listNames, virsh } from "../../provider/libvirt/virsh";
import { texts } from "../../provider/libvirt/xml";
import { judgeAcceleration, runHostChecks } from "../../provider/preflight";
import { freeGiBInPool } from "../../provider/preflight/capacity";
import { checkStoragePath } from "../../provider/preflight/storage-path";
import { baseImage } from "../../provider/resources/base-image";
import { cloudInitDisk } from "../../provider/resources/cloud-init-disk";
import { domain } from "../../provider/resources/domain";
import { extraDisk } from "../../provider/resources/extra-disk";
import { pool } from "../../provider/resources/pool";
import { volume } from "../../provider/resources/volume";
import { readRecords } from "../../provider/snapshots/records";
import { inGerman } from "../support/german";
import { guestDisks } from "../support/guest-disks";
import { scratchFolder } from "../support/project";
import { scenario } from "../support/scenario";

const name = "okd-lab-dev-node01";

scenario("a node's disk and power on a real libvirtd", () => {
  const root = scratchFolder();
  const [path, elsewhere] = [join(root, "disks"), join(root, "elsewhere")];
  const logs = join(root, "home/hypervisor/var/log/libvirt/qemu");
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
    const base = { ...site, source: { kind: "local" as const, name: "image", path: file } };
    const backing = (await baseImage.create(base, context)).id;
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
      () => baseImage.read?.(backing, base),
      () => cloudInitDisk.read?.(seedId, seed),
    ];
    return { site, disk, id, spec, reads };
  }

  before(async () => {
    process.env.OKD_LAB_HOME = join(root, "home");
    for (const folder of [path, elsewhere]) mkdirSync(folder);
    await mount();
    await inGerman(
      () => process.env,
      () => startPrivate(quiet),
    );
    uri = privateUri();
    lab = await build();
  });
  after(async () => {
    await removeLab(lab.site, assert.fail);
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

  it("meets a daemon that speaks German", async () => {
    await assert.rejects(virsh(uri, "pool-uuid", "none"), /Speicher-Pool nicht gefunden/);
  });

  it("is refused a storagePath that is another pool's folder, stopped or not", async () => {
    const needs = {
      ...requirementsOf(blueprint({ libvirtUri: uri }, "The test"), "okd-lab-two"),
      storagePath: `${path}/`,
    };
    await virsh(uri, "pool-destroy", lab.site.pool);
    const [refused] = await checkStoragePath(needs);
    await virsh(uri, "pool-start", lab.site.pool);
    assert.match(
      `${refused.status} ${refused.message}`,
      /^failed .* the pool okd-lab-dev.* such as .*disks.okd-lab-two/,
    );
    for (const allowed of [{ name: lab.site.pool }, { storagePath: join(path, "two") }])
      assert.equal((await checkStoragePath({ ...needs, ...allowed }))[0].status, "ok");
  });

  it("has a remote hypervisor's free disk from the nearest pool, as of now", async () => {
    const inner = join(root, "inner");
    mkdirSync(inner);
    await there("mount", "-t", "tmpfs", "-o", "size=64M", "tmpfs", inner);
    for (const [pool, folder] of Object.entries({ a: root, b: inner }))
      await virsh(uri, "pool-create-as", pool, "dir", "--target", folder);
    await there("fallocate", "-l", "48M", join(inner, "filler"));
    const freeGiB = await freeGiBInPool(uri, join(inner, "two"));
    for (const pool of ["a", "b"]) await virsh(uri, "pool-destroy", pool);
    assert.equal(freeGiB, 16 / 1024);
  });

  it("gives the network of release 0.1.0 the setting that answers for routes' IPv6 addresses", async () => {
    const stored = () => virsh(uri, "net-dumpxml", "--inactive", lab.site.pool);
    const today = await stored();
    await define(uri, "net-define", today.replace(/<dnsmasq:option value='local=.*/, ""));
    assert.notEqual(await stored(), today);
    await startNetwork(lab.site, lab.site.pool);
    assert.equal(await stored(), today);
  });

  it("is not taken for deleted while the pool is undefined, which an update mends", async () => {
    await undefinePool();
    for (const read of lab.reads) assert.deepEqual(await read(), {});
    await assert.rejects(readRecords(lab.site), /Cannot look.* the pool is not defined/);
    assert.match(String(await pool.inspect?.({ ...lab.site, path })), /is not defined, so up defines it again/);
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
    const needs = {
      ...requirementsOf(blueprint({ libvirtUri: uri }, "The test"), "okd-lab-dev"),
      artefacts: [],
      images: [],
    };
    const said = (await runHostChecks(needs, { patient: false })).map(({ message }) => message).join("\n");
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
    const [finding] = judgeAcceleration(true, [name], []);
    assert.match(`${finding.status} ${finding.message}`, /^warning .* still emulated: okd-lab-dev-node01/);
  });

  it("runs again when it was saved while paused, and libvirt has forgotten why it is off", async () => {
    await startDomain(uri, name);
    for (const command of ["suspend", "managedsave"]) await virsh(uri, command, name);
    await execa("bash", ["provider/libvirt/private-daemon/hypervisor.sh", "stop", join(root, "home/hypervisor")]);
    await inGerman(
      () => process.env,
      () => startPrivate(quiet),
    );
    assert.equal(await domainState(uri, name), "shut off (unknown)");
    await switchOn({ ...lab.spec, node: "node01" });
    assert.match(await domainState(uri, name), /^running/);
  });

  it("boots from its disk when its host went down in the middle of saving it", async () => {
    await virsh(uri, "managedsave", name);
    // libvirt starts the file with these bytes, and replaces them last.
    const saved = join(root, `home/hypervisor/var/lib/libvirt/qemu/save/${name}.save`);
    writeFileSync(saved, "LibvirtQemudPart", { flag: "r+" });
    await startDomain(uri, name);
    assert.equal(await domainState(uri, name), "running (booted)");
  });

  it("has its console read through libvirt, and removed with the lab's mark alone", async () => {
    appendFileSync(join(logs, `${name}.${lab.site.owner}.console.log`), "Kernel panic\n");
    writeFileSync(join(logs, `${name}.ba9876543210.console.log`), "");
    await virsh(uri, "pool-create-as", "okd-lab-console-logs", "dir", "--target", "/var/log/libvirt/qemu");
    assert.match(await consoleLog(lab.site, name), /Kernel panic/, "also after a killed run has left its pool");
    const connection = { host: "127.0.0.1", port: 1, user: "nobody", privateKey: "", hostKey: "" };
    const booted = awaitBoot({ ...lab.spec, node: "node01", connection }, quiet, 0.001);
    await assert.rejects(booted, /Its console ends with:\nKernel panic/);
    await removeConsoleLogs(lab.site, assert.fail);
    assert.deepEqual(readdirSync(logs).sort(), [`${name}.ba9876543210.console.log`, `${name}.log`]);
    assert.deepEqual(await listNames(uri, "pool-list", "--all"), [lab.site.pool]);
  });

  it("names a console log that libvirt cannot delete, and still removes the others", async () => {
    const [stuck, ...others] = ["b", "a", "c"].map((node) => `${node}.${lab.site.owner}.console.log`);
    mkdirSync(join(logs, stuck, "content"), { recursive: true });
    for (const other of others) writeFileSync(join(logs, other), "");
    const warnings: string[] = [];
    await removeConsoleLogs(lab.site, (message) => warnings.push(message));
    const left = readdirSync(logs).filter((file) => file.includes(lab.site.owner));
    rmSync(join(logs, stuck), { recursive: true });
    assert.deepEqual(left, [stuck]);
    assert.equal(warnings.length, 1);
    assert.match(warnings[0], new RegExp(`sudo rm '?/var/log/libvirt/qemu/${stuck}`));
  });

  it("keeps its power when the guest does not shut down", async () => {
    await startDomain(uri, name);
    await assert.rejects(shutDown(uri, name, 0.01), /was left running.* stop --force/);
    assert.match(await domainState(uri, name), /^running/);
    await pullPlug(uri, name);
  });

  it("is given a further disk ahead of its seed, but not behind a disk of the user's", async () => {
    const inputs = { ...lab.site, stem: "node01", domain: name, sizeGiB: 5, index: 0, listGiB: [5] };
    const { id } = await extraDisk.create(inputs, context);
    const vm = { ...lab.spec, node: "node01", volume: lab.id, seed: basename(lab.spec.seedPath) };
    const attach = async () => domain.update?.(name, vm, { ...vm, extraDisks: [id] }, context);
    const disks = async () => filesOf(await virsh(uri, "dumpxml", name)).map((file) => basename(file));

    await execa("truncate", ["-s", "1M", join(root, "theirs")]);
    await virsh(uri, "attach-disk", name, join(root, "theirs"), "vdc", "--config");
    await assert.rejects(attach, /has a disk that the lab has not attached \(vdc\)/);
    await virsh(uri, "detach-disk", name, "vdc", "--config");
    await virsh(uri, "attach-disk", name, join(root, "theirs"), "sda", "--config");
    await attach();
    await startDomain(uri, name);
    assert.deepEqual((await disks()).sort(), [lab.id, id, vm.seed, "theirs"].sort());
    assert.deepEqual(await guestDisks(name, (...args) => virsh(uri, ...args)), [lab.id, id, vm.seed]);
    await attach();
    assert.match(await domainState(uri, name), /^running/, "a VM that has its disks is left alone");

    await extraDisk.update?.(id, inputs, { ...inputs, sizeGiB: 7 }, context);
    await extraDisk.update?.(id, inputs, { ...inputs, sizeGiB: 6 }, context);
    const { sizeGiB, usedGiB, backingPath } = await requireVolume(lab.site, id);
    assert.deepEqual([sizeGiB, usedGiB < 0.01, backingPath], [7, true, undefined]);

    await pullPlug(uri, name);
    await domain.update?.(name, { ...vm, extraDisks: [id] }, vm, context);
    await extraDisk.delete?.(id, inputs, context);
    assert.deepEqual((await disks()).sort(), [lab.id, vm.seed, "theirs"].sort());
    assert.equal(await extraDisk.read?.(id, inputs), undefined);
    await virsh(uri, "detach-disk", name, "sda", "--config");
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
