import assert from "node:assert/strict";
import { mkdirSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { blueprint } from "../../components/distributions";
import { dockerDiskScript } from "../../components/distributions/okd/disks";
import { scratchFolder } from "../support/project";

describe("Docker's own disk, on a loop device", function () {
  this.timeout(60_000);
  const { plan } = blueprint(
    {
      nodes: { master01: { role: "master", disks: ["10GiB"] } },
      install: { variables: { container_runtime_docker_storage_setup_device: "/dev/vdb" } },
    },
    "test",
  );
  let folder: string;
  let device: string;

  beforeEach(async () => {
    folder = scratchFolder();
    mkdirSync(join(folder, "docker"));
    for (const file of ["disk", "fstab", "docker/image"]) writeFileSync(join(folder, file), "");
    truncateSync(join(folder, "disk"), 400 * 2 ** 20);
    device = (await execa("losetup", ["--find", "--show", join(folder, "disk")])).stdout;
  });
  afterEach(() => execa("losetup", ["--detach", device]));

  /** Runs these commands in a mount namespace of their own, where `move` is the lab's script. */
  function run(commands: string) {
    const script = dockerDiskScript(plan, plan.nodes[0], join(folder, "installed"))
      .replace("/dev/vdb", device)
      // CentOS has quotas on XFS, but the kernel that runs this test may not.
      .replaceAll("pquota", "rw")
      .replace("/var/lib/docker", join(folder, "docker"))
      .replaceAll(/\/(?:etc|run)\/(fstab|okd-lab-docker-disk)/g, `${folder}/$1`);
    writeFileSync(join(folder, "move.sh"), `systemctl() { :; }\n${script}`);
    const input = `set -e; move() { bash move.sh; }; ${commands}`;
    return execa("unshare", ["--mount", "bash", "-c", input], { cwd: folder, all: true, reject: false });
  }

  it("gets the preloaded images, is mounted for good, and is left alone by the next run", async () => {
    const { all } = await run(
      "mknod docker/whiteout c 0 0; move; touch docker/later installed; move; findmnt -no SOURCE,FSTYPE docker; ls docker; test -c docker/whiteout; echo done",
    );
    assert.deepEqual(all?.split(/\s+/), [device, "xfs", "image", "later", "whiteout", "done"]);
    assert.match(readFileSync(join(folder, "fstab"), "utf8"), /^LABEL=okd-docker \S+\/docker xfs \S+ 0 0\n$/);
  });

  it("is not a disk that has data", async () => {
    const { all } = await run(`mkfs.xfs -q -L mine ${device}; move || blkid -p -s LABEL -o value ${device}`);
    assert.match(all ?? "", /is not blank.*\nmine$/);
  });

  it("is not given to a node that is in a cluster", async () => {
    const { exitCode, all } = await run("touch installed; move");
    assert.equal(exitCode, 1);
    assert.match(all ?? "", /is in use, and cannot move/);
  });
});
