import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type BlankLab, blankLab } from "../support/machines";
import type { Project } from "../support/project";
import { scenario } from "../support/scenario";

const DEFAULT = `<network><name>default</name><forward mode="nat"/><bridge name="virbr0" stp="off" delay="0"/>
  <dns><host ip="192.168.122.9"><hostname>theirs.test</hostname></host></dns>
  <ip address="192.168.122.1" netmask="255.255.255.0"><dhcp><range start="192.168.122.2" end="192.168.122.254"/>
  <host mac="52:54:00:00:00:09" ip="192.168.122.9"/></dhcp></ip></network>`;

scenario("a lab beside other people's objects", () => {
  let lab: BlankLab;
  let project: Project;
  const up = ["pulumi", "up", "--yes", "--skip-preview"] as const;

  before(async () => {
    lab = await blankLab(["192.168.122.159", "192.168.123.159"]);
    project = lab.project;
    project.configure({ nodes: { master01: { role: "master" } } });
  });
  after(() => lab.end());

  const foreign = [
    { kind: "network", prefix: "net-", name: "okd-lab-dev", xml: "<network><name>okd-lab-dev</name></network>" },
    {
      kind: "storage pool",
      prefix: "pool-",
      name: "okd-lab-dev",
      xml: "<pool type='dir'><name>okd-lab-dev</name><target><path>/var/lib/libvirt/theirs</path></target></pool>",
    },
    {
      kind: "domain",
      prefix: "",
      name: "okd-lab-dev-master01",
      xml: "<domain type='qemu'><name>okd-lab-dev-master01</name><memory>65536</memory><os><type>hvm</type></os></domain>",
    },
  ];
  for (const { kind, prefix, name, xml } of foreign) {
    it(`refuses a ${kind} that has its name, and leaves it alone`, async () => {
      // The preflight would find a domain first, and this is about the step's own refusal.
      if (kind === "domain") await project.up("--exclude", "**:Domain::**", "--exclude", "**:Power::**");
      await lab.define(`${prefix}define`, xml);
      if (kind === "domain") assert.match(await project.fails("scripts/lab", "doctor"), /FAILED .* A domain called/);
      const before = await project.virsh(`${prefix}dumpxml`, name);
      assert.match(await project.fails(...up), new RegExp(`A ${kind} called ${name} exists .* left alone`));
      await lab.destroy();
      assert.equal(await project.virsh(`${prefix}dumpxml`, name), before);
      assert.deepEqual(await project.leftovers(), [name]);
      await project.virsh(`${prefix}undefine`, name);
    });
  }

  it("joins a running network without restarting it, and leaves it and a shared folder as they were", async () => {
    const storagePath = join(project.root, "shared <disks>");
    mkdirSync(storagePath);
    writeFileSync(join(storagePath, "theirs.img"), "data");
    await lab.define("net-define", DEFAULT);
    await project.virsh("net-start", "default");
    const dumps = () =>
      Promise.all([[], ["--inactive"]].map((flag) => project.virsh("net-dumpxml", "default", ...flag)));
    const before = await dumps();
    const index = async () => parseInt(await project.inside("ip", "-o", "link", "show", "virbr0"));
    const firstIndex = await index();

    const master01 = { role: "master", address: "192.168.122.9" };
    project.configure({ network: { existing: "default" }, storagePath, nodes: { master01 } });
    assert.match(await project.fails(...up), /has given 192\.168\.122\.9 to someone else/);
    assert.deepEqual(await dumps(), before);
    await lab.destroy();

    project.configure({ nodes: { master01: { role: "master" } } });
    await project.up();
    for (const xml of await dumps())
      assert.match(xml, /master01\.okd\.test[^]*console\.apps[^]*ip='192\.168\.122\.159'/);
    await project.up("--refresh", "--expect-no-changes");
    await lab.destroy();
    assert.deepEqual(await dumps(), before);
    assert.equal(await index(), firstIndex, "a restart makes a new bridge");
    assert.deepEqual(readdirSync(storagePath), ["theirs.img"]);
    await project.virsh("net-destroy", "default");
    await project.virsh("net-undefine", "default");
  });

  it("builds and removes the dev stack's three domains as an unprivileged client", async () => {
    project.configure({ network: undefined, storagePath: undefined, nodes: undefined });
    for (const last of [158, 160]) await project.run("ip", "address", "replace", `192.168.123.${last}/32`, "dev", "lo");
    // Access to the socket is all that the libvirt group gives. The daemon's own files stay closed.
    const home = join(project.root, "home/hypervisor");
    for (let folder = home; folder !== dirname(dirname(project.root)); folder = dirname(folder))
      chmodSync(folder, 0o711);
    chmodSync(join(home, "run/libvirt-sock"), 0o777);
    for (const closed of ["etc", "var"]) chmodSync(join(home, closed), 0o700);
    const scratch = join(project.root, "nobody");
    mkdirSync(scratch);
    chmodSync(scratch, 0o777);
    writeFileSync(
      join(project.folder, "provider/pulumi-resource-okd-lab"),
      `#!/usr/bin/env node
      require("tsx/cjs");
      const { serve } = require("./serve.ts");
      const { handlers } = require("./resources/index.ts");
      serve("0.0.0", handlers);
      Object.assign(process.env, { TMPDIR: ${JSON.stringify(scratch)}, HOME: ${JSON.stringify(scratch)} });
      process.setgroups([]);
      process.setgid(65534);
      process.setuid(65534);`,
    );
    await project.up();
    for (const node of ["master01", "node01", "node02"]) {
      assert.match(
        await project.virsh("dominfo", `okd-lab-dev-${node}`),
        /running\nCPU\(s\): +2\n[^]*Max memory: +8388608 KiB/,
      );
    }
    await lab.destroy();
    assert.deepEqual(await project.leftovers(), []);
  });
});
