import assert from "node:assert/strict";
import { mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installAdvice } from "../../provider/host/programs";
import { systemIn } from "../../provider/host/systems";
import { nearestPool } from "../../provider/libvirt/pools";
import { revertWarning } from "../../provider/libvirt/snapshot";
import { closedFolder } from "../../provider/preflight/storage-path";
import { writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

const RELEASES = {
  debian: 'PRETTY_NAME="Debian GNU/Linux 13 (trixie)"\nID=debian\n',
  mint: 'ID=linuxmint\nID_LIKE="ubuntu debian"\n',
  fedora: "ID=fedora\nVERSION_ID=44\n",
  rhel: 'ID="rhel"\nID_LIKE="centos fedora"\n',
  alma: 'ID="almalinux"\nID_LIKE="rhel centos fedora"\n',
  stream: 'ID="centos"\nID_LIKE="rhel fedora"\n',
  arch: "ID=arch\n",
};

describe("the host's distribution", () => {
  it("is the one that os-release names, or else the nearest that it is derived from", () => {
    const enterprise = Array(3).fill("Enterprise Linux");
    assert.deepEqual(
      Object.values(RELEASES).map((text) => systemIn(text)?.name),
      ["Debian", "Ubuntu", "Fedora", ...enterprise, undefined],
    );
  });

  it("decides the packages to install, and none is named that it lacks", () => {
    const advice = (release: string, ...more: string[]) =>
      installAdvice(["virsh", "genisoimage", ...more], systemIn(release));
    assert.match(
      advice(RELEASES.mint, "mmdebstrap"),
      /sudo apt-get install .* libvirt-clients genisoimage mmdebstrap \S+$/,
    );
    assert.match(advice(RELEASES.alma), /sudo dnf install -y libvirt-client xorriso$/);
    assert.match(advice(RELEASES.fedora, "mmdebstrap"), /^Fedora does not package mmdebstrap[^]*bundle export/);
    assert.doesNotMatch(advice(RELEASES.arch), /sudo/);
  });
});

describe("a snapshot with memory", () => {
  const { PATH } = process.env;
  after(() => Object.assign(process.env, { PATH }));

  it("comes with a warning on the two versions of libvirt that cannot go back to it", async () => {
    const warned = [];
    for (const version of ["10.3.0", "11.1.0", "11.2.0", "11.3.0", "11.4.0", "11.30.0"]) {
      const bin = writeFiles(scratchFolder(), { virsh: `#!/bin/sh\necho "Running against daemon: ${version}"` });
      process.env.PATH = `${bin}:${PATH}`;
      if (await revertWarning("qemu+ssh://hypervisor.example.test/system")) warned.push(version);
    }
    assert.deepEqual(warned, ["11.2.0", "11.3.0"]);
  });
});

describe("storagePath", () => {
  it("is closed to QEMU from the outermost folder that it may not enter, also through a link", async () => {
    const root = scratchFolder();
    const qemu = { uid: 64055, gids: [64055] };
    mkdirSync(join(root, "home/private/inner"), { recursive: true, mode: 0o700 });
    symlinkSync(join(root, "home/private/inner"), join(root, "link"));
    const closed = await closedFolder(join(root, "link/new/disks"), qemu);
    assert.ok(closed && `${root}/`.startsWith(`${closed}/`), closed);
    assert.equal(await closedFolder("/usr/no/such/folder", qemu), undefined);
    assert.equal(await closedFolder(join(root, "link/disks"), { uid: statSync(root).uid, gids: [] }), undefined);
  });

  it("is measured in the nearest pool above it", () => {
    const pools = ["/", "/data", "/data/vm", "/data/vms"].map((path) => ({ name: path, path }));
    assert.deepEqual(
      ["/data/vms/lab", "/data/vms/", "/data/vms2", "/srv"].map((path) => nearestPool(pools, path)?.name),
      ["/data/vms", "/data/vms", "/data", "/"],
    );
  });
});
