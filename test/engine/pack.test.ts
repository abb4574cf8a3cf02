import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { located } from "../../common/packs/format";
import { readPackFile } from "../../common/packs/source";
import type { Context } from "../../provider/handler";
import { findProgram } from "../../provider/host/programs";
import { eventually } from "../../provider/host/wait";
import { defineDomain, pullPlug, startDomain } from "../../provider/libvirt/domain";
import { createSnapshot } from "../../provider/libvirt/snapshot";
import { checkWholePack } from "../../provider/packs/check";
import { type PackOrder, writePack } from "../../provider/packs/write";
import { baseImage } from "../../provider/resources/base-image";
import { cloudInitDisk } from "../../provider/resources/cloud-init-disk";
import { extraDisk } from "../../provider/resources/extra-disk";
import { pool } from "../../provider/resources/pool";
import { volume } from "../../provider/resources/volume";
import { scratchFolder } from "../support/project";
import { type Hypervisor, overSsh, startHypervisor } from "../support/remote";
import { scenario } from "../support/scenario";
import { describeBlank } from "./programs/pack";

const NODES = ["boss", "node01"];

scenario("packing blank machines on a real libvirtd behind SSH", () => {
  const saved = { ...process.env };
  const [path, out, cache] = [scratchFolder(), scratchFolder(), scratchFolder()];
  const file = join(out, "lab.pack");
  const warnings: string[] = [];
  const quiet = () => undefined;
  const context: Context = {
    name: "",
    progress: quiet,
    tell: quiet,
    exists: quiet,
    warn: (line) => warnings.push(line),
  };
  let far: Hypervisor;
  let sshd: Awaited<ReturnType<typeof overSsh>>;
  let machines: PackOrder["machines"];

  const io = (disk: string, command: string) => execa("qemu-io", ["-f", "qcow2", "-c", command, join(path, disk)]);
  const states = () => Promise.all(NODES.map((name) => far.virsh("domstate", name)));
  const order = (more: Partial<PackOrder> = {}) => ({ file, machines, proxyUrls: [], allowedLogins: [], ...more });
  const pack = (more?: Partial<PackOrder>) => writePack({ ...order(more), describe: describeBlank }, context);
  const leftBehind = () => [...readdirSync(out), ...readdirSync(cache)];

  async function switchAll(power: "running" | "stopped") {
    for (const { uri, name } of machines) await (power === "running" ? startDomain : pullPlug)(uri, name);
    machines = machines.map((machine) => ({ ...machine, power }));
  }

  /** Makes one node's disks in the pool. With `packed`, they come from the pack. */
  async function makeDisks(owner: string, node: string, source: object, packed: object[] = []) {
    const site = { uri: far.uri, owner, pool: "lab" };
    const backing = (await baseImage.create({ ...site, source }, context)).id;
    const disk = { ...site, stem: node, domain: node, sizeGiB: packed.length ? 2 : 1 };
    const own = await volume.create({ ...disk, backing, packed: packed[0] }, context);
    const extra = await extraDisk.create({ ...disk, index: 0, listGiB: [1], packed: packed[1] }, context);
    return { ...site, volume: own.id, extraDisks: [extra.id] };
  }

  async function unpack(node: string) {
    const read = await checkWholePack(file, readPackFile(file).id, quiet);
    const { disk, extraDisks } = read.nodes.find(({ name }) => name === node) ?? assert.fail();
    const source = { kind: "packed", name: "image", disk: located(read, read.base) };
    return makeDisks(
      "0123456789ab",
      "copy",
      source,
      [disk, ...extraDisks].map((each) => located(read, each)),
    );
  }

  before(async () => {
    far = await startHypervisor();
    sshd = await overSsh(far);
    Object.assign(process.env, { PATH: sshd.path, OKD_LAB_HOME: scratchFolder(), OKD_LAB_CACHE: cache });
    const owner = "0123456789ab";
    await pool.create({ uri: far.uri, owner, pool: "lab", path }, context);
    machines = [];
    for (const [index, node] of NODES.entries()) {
      // The worker has been added after a change of the guest image.
      const image = join(scratchFolder(), "image");
      await execa("qemu-img", ["create", "-f", "qcow2", image, "1G"]);
      await execa("qemu-io", ["-f", "qcow2", "-c", "write -P 7 1M 2M", "-c", `write -P ${8 + index} 3M 1M`, image]);
      const disks = await makeDisks(owner, node, { kind: "local", name: "image", path: image });
      await io(disks.volume, `write -P ${1 + index} 10M 1M`);
      await io(disks.volume, "write -z 2M 64k");
      await io(disks.extraDisks[0], `write -P ${3 + index} 0 1M`);
      const seed = (await cloudInitDisk.create({ ...disks, userData: "", networkConfig: "" }, context)).id;
      const hardware = {
        cpus: 1,
        memoryMiB: 64,
        network: "br0",
        bridge: "br0",
        mac: `52:54:00:00:00:0${index}`,
        kvm: false,
      };
      const files = { diskPath: join(path, disks.volume), seedPath: join(path, seed) };
      await defineDomain(far.uri, { ...disks, ...hardware, ...files, name: node });
      const connection = { host: "127.0.0.1", port: 1, user: "nobody", privateKey: "", hostKey: "" };
      machines.push({ ...disks, uri: sshd.uri, name: node, node, connection, power: "stopped" });
    }
  });
  after(async () => {
    for (const name of Object.keys(process.env)) if (!(name in saved)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, saved);
    sshd.stop();
    await far.stop();
  });

  it("leaves no file and no paused VM when it is killed while the lab stands still", async () => {
    await switchAll("running");
    const bin = scratchFolder();
    const stalling = `case "$*" in *vol-download*) touch ${bin}/copying; exec sleep 60;; esac; exec ${findProgram("virsh")} "$@"`;
    writeFileSync(join(bin, "virsh"), `#!/bin/sh\n${stalling}\n`, { mode: 0o755 });
    const args = ["--require", "tsx/cjs", "test/engine/programs/pack.ts", JSON.stringify(order())];
    const child = execa("node", args, { env: { PATH: `${bin}:${process.env.PATH}` }, detached: true, reject: false });
    await eventually(60, async () => assert.ok(existsSync(join(bin, "copying"))));
    assert.deepEqual(await states(), ["paused", "paused"]);
    process.kill(-Number(child.pid), "SIGKILL");
    await eventually(60, async () => assert.deepEqual([await states(), leftBehind()], [["running", "running"], []]));
  });

  it("is refused without room, before any VM stands still", async () => {
    const small = join(scratchFolder(), "small");
    mkdirSync(small);
    await execa("mount", ["-t", "tmpfs", "-o", "size=1m", "tmpfs", small]);
    process.env.OKD_LAB_CACHE = small;
    await assert.rejects(pack(), /Packing needs \d+ MiB in .*small, where 1 MiB is free/);
    process.env.OKD_LAB_CACHE = cache;
    await execa("umount", [small]);
    assert.deepEqual([warnings, leftBehind()], [[], []]);
  });

  it("takes running machines, which run on, into a private file", async () => {
    await pack();
    assert.deepEqual([await states(), leftBehind()], [["running", "running"], ["lab.pack"]]);
    assert.equal(statSync(file).mode & 0o777, 0o600);
    assert.match(warnings.join(), /may lack the last writes of boss.*node01, which did not answer/);
  });

  it("gives back each disk as it was, in a larger size", async () => {
    for (const { name } of machines) await createSnapshot({ uri: far.uri, name }, "okd-lab-one");
    await switchAll("stopped");
    for (const machine of machines) {
      const copy = await unpack(machine.node);
      for (const pair of [
        [machine.volume, copy.volume],
        [machine.extraDisks[0], copy.extraDisks[0]],
      ] as string[][]) {
        await execa("qemu-img", ["compare", ...pair.map((each) => join(path, each))]);
      }
      await io(copy.volume, "read -P 0 1500M 1M");
    }
  });

  it("refuses stopped machines whose disk has a login, and keeps the earlier pack", async () => {
    const [text, { id }] = [join(scratchFolder(), "text"), readPackFile(file)];
    writeFileSync(text, "http_proxy=http://me:hush@proxy.test:1\n".padEnd(512));
    await io(machines[1].volume, `write -s ${text} 10M 512`);
    await assert.rejects(pack(), /the proxy login me@proxy\.test, in the disk of node01/);
    assert.deepEqual([readPackFile(file).id, leftBehind()], [id, ["lab.pack"]]);
    await pack({ allowedLogins: ["me@proxy.test"] });
    assert.notEqual(readPackFile(file).id, id);
  });

  it("takes a snapshot, without what was written since", async () => {
    machines = machines.map((machine) => ({ ...machine, extraDisks: [] }));
    const { nodes } = await pack({ snapshot: "okd-lab-one" });
    assert.ok(nodes[1].disk.bytes < 2 ** 20, "The saved memory is left out.");
    await io((await unpack("node01")).volume, "read -P 2 10M 1M");
  });
});
