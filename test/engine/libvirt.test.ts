import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { texts } from "../../provider/libvirt/xml";
import { type BlankLab, blankLab } from "../support/machines";
import type { Project } from "../support/project";
import { scenario } from "../support/scenario";

const NODES = { master01: { role: "master" }, node01: {}, node02: {} };
const DOMAINS = Object.keys(NODES).map((name) => `okd-lab-dev-${name}`);

scenario("the dev stack's machines on a real libvirtd", () => {
  let lab: BlankLab;
  let project: Project;

  const dump = (domain: string) => project.virsh("dumpxml", domain);
  const size = async (domain: string) => {
    const xml = await dump(domain);
    return [Number(texts(xml, "domain/vcpu")[0]), Number(texts(xml, "domain/memory")[0]) / 2 ** 20];
  };
  const disk = async (domain: string) => texts(await dump(domain), "domain/devices/disk/source/$file")[0];
  const resolve = async (name: string, type = "A") => {
    const ask =
      'dns.setServers(["192.168.123.1"]); dns.resolve(process.argv[1], process.argv[2], (e, a) => console.log(e?.code ?? a.join()))';
    return project.inside("node", "-e", ask, name, type);
  };
  const destroyByHand = async (domain: string) => {
    const path = await disk(domain);
    await project.virsh("destroy", domain);
    await project.virsh("undefine", domain);
    await project.virsh("vol-delete", path);
  };

  before(async () => {
    lab = await blankLab([158, 159, 160, 161].map((last) => `192.168.123.${last}`));
    project = lab.project;
    await project.up();
  });
  after(async () => {
    await lab.end();
    assert.ok(!existsSync(join(project.root, "home/hypervisor")), "the private libvirtd goes with its last lab");
    assert.doesNotMatch(await project.run("ip", "route"), /192\.168\.123/);
  });

  it("runs three domains of 2 vCPU and 8 GiB, on layers over one base image", async () => {
    assert.deepEqual((await project.virsh("list", "--name")).trim().split("\n").sort(), DOMAINS);
    const bases = new Set();
    for (const domain of DOMAINS) {
      assert.deepEqual(await size(domain), [2, 8]);
      const volume = await project.virsh("vol-dumpxml", await disk(domain));
      assert.deepEqual(texts(volume, "volume/capacity"), [String(60 * 2 ** 30)]);
      bases.add(texts(volume, "volume/backingStore/path")[0]);
    }
    assert.match([...bases].join(), /^[^,]*\/base-[^,]*$/);
  });

  it("answers DNS for each node and for any route", async () => {
    assert.equal(await resolve("node02.okd.test"), "192.168.123.160");
    assert.equal(await resolve("a.b.apps.okd.test"), "192.168.123.159");
    assert.equal(await resolve("a.b.apps.okd.test", "AAAA"), "ENODATA", "the name exists, with no IPv6 address");
    assert.equal(await resolve("node03.okd.test"), "ENOTFOUND");
  });

  it("starts a domain that is switched off, and changes nothing else", async () => {
    await project.virsh("destroy", DOMAINS[2]);
    assert.deepEqual(await project.changes("--refresh"), ["update Power lab-node02-power"]);
    assert.equal((await project.virsh("domstate", DOMAINS[2])).trim(), "shut off");
    await project.up();
    assert.equal((await project.virsh("domstate", DOMAINS[2])).trim(), "running");
  });

  it("resizes a domain that is off, and starts it", async () => {
    // A blank guest does not shut down by itself.
    await project.virsh("destroy", DOMAINS[2]);
    project.configure({ nodes: { ...NODES, node02: { cpus: 3, memory: "9GiB", disk: "61GiB" } } });
    assert.deepEqual(await project.changes(), [
      "update Domain lab-node02",
      "update Power lab-node02-power",
      "update Preflight lab-preflight",
      "update Volume lab-node02-disk",
    ]);
    await project.up();
    assert.deepEqual(await size(DOMAINS[2]), [3, 9]);
    assert.match(await project.virsh("vol-info", await disk(DOMAINS[2])), /61\.00 GiB/);
    assert.equal((await project.virsh("domstate", DOMAINS[2])).trim(), "running");
  });

  it("repairs a size that was changed by hand", async () => {
    await project.virsh("destroy", DOMAINS[2]);
    await project.virsh("setvcpus", DOMAINS[2], "1", "--config");
    await project.up("--refresh");
    assert.doesNotMatch(await dump(DOMAINS[2]), /current=/);
    assert.deepEqual(await size(DOMAINS[2]), [3, 9]);
  });

  it("starts a domain that could not start at first, once its size is mended", async () => {
    const nodes = { ...NODES, node02: { cpus: 3, memory: "9GiB", disk: "61GiB" } };
    project.configure({ nodes: { ...nodes, node03: { memory: "4TiB" } } });
    assert.match(await project.fails("pulumi", "up", "--yes", "--skip-preview"), /Failed to start domain/);
    project.configure({ nodes: { ...nodes, node03: {} } });
    await project.up();
    assert.equal((await project.virsh("domstate", "okd-lab-dev-node03")).trim(), "running");
    project.configure({ nodes });
    await project.up();
  });

  it("refuses at preview what a built lab cannot follow", async () => {
    const nodes = { ...NODES, node02: { cpus: 3, memory: "9GiB", disk: "61GiB" } };
    project.configure({ nodes: NODES });
    assert.match(await project.fails("pulumi", "preview"), /disk of node02 has 61GiB and cannot shrink/);
    project.configure({ nodes, domain: "other.test" });
    assert.match(await project.fails("pulumi", "preview"), /domain would change from okd\.test to other\.test/);
    project.configure({ domain: "okd.test" });
  });

  it("adds and removes a node on the running network, and moves no other", async () => {
    project.configure({ nodes: { master01: NODES.master01, node01: {}, node03: {} } });
    assert.match(await project.run("pulumi", "preview"), /warning: Data is lost: node02 loses its disk/);
    const others = (await project.changes()).filter((change) => !/node0[23]/.test(change));
    assert.deepEqual(others, ["update Network lab-network", "update Preflight lab-preflight"]);
    await project.up();
    assert.equal(await resolve("node03.okd.test"), "192.168.123.161");
    assert.doesNotMatch(
      (await project.leftovers()).join() + (await project.virsh("net-dumpxml", "okd-lab-dev")),
      /node02/,
    );
  });

  it("keeps every disk, and the image under it, when the guest image changes", async () => {
    const guestImage = join(project.root, "newer.qcow2");
    await project.run("qemu-img", "create", "-f", "qcow2", guestImage, "2G");
    project.configure({ sources: { ...lab.sources, guestImage } });
    assert.deepEqual(await project.changes(), ["replace BaseImage lab-image", "update Preflight lab-preflight"]);
    await project.up();
    assert.equal((await project.leftovers()).filter((name) => name.includes("/base-")).length, 2);
  });

  it("rebuilds a lost worker, but never a lost master", async () => {
    await destroyByHand(DOMAINS[1]);
    await project.up("--refresh");
    assert.deepEqual(await size(DOMAINS[1]), [2, 8]);
    await destroyByHand(DOMAINS[0]);
    assert.match(
      await project.fails("pulumi", "up", "--yes", "--skip-preview", "--refresh"),
      /disk of master01 is gone/,
    );
  });

  it("leaves nothing after destroy, also with a saved domain and a stopped network and pool", async () => {
    await project.virsh("managedsave", DOMAINS[1]);
    await project.virsh("net-destroy", "okd-lab-dev");
    await project.virsh("pool-destroy", "okd-lab-dev");
    await lab.destroy();
    assert.deepEqual(await project.leftovers(), []);
  });
});
