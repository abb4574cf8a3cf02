/** A stock Debian 13 machine in a VM, with an ordinary user who has a checkout. Its only network is the tier's. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import type { Connection } from "../../common/node";
import { PACKAGE_ROOT } from "../../common/paths";
import { obtain } from "../../provider/cache";
import { waitFor } from "../../provider/host/wait";
import { keyPair } from "../../provider/resources/credentials";
import { ssh } from "../../provider/ssh";
import { copyBuiltPulumi } from "../support/built-pulumi";
import { writeFiles } from "../support/file-server";
import type { Project } from "../support/project";
import { stockHost, tinyGuest } from "./images";

/** The tier's own end of the machine's network, which stands in for the internet. */
export const OUTSIDE = "192.168.50.1";

const quiet = () => undefined;

/** The second disk, with what the user would have downloaded. */
export const WORK = "/srv/work";

/** Compiled TypeScript is kept in TMPDIR, and making it again after a reboot would take minutes. */
const IN_CHECKOUT = `cd ${WORK}/okd-lab
export OKD_LAB_CACHE=${WORK}/cache OKD_LAB_TOOLCHAIN=build TMPDIR=/var/tmp`;

export class StockMachine {
  private connection!: Connection;
  private qemu?: execa.ExecaChildProcess;

  constructor(private readonly project: Project) {}

  private path(name: string) {
    return join(this.project.root, name);
  }

  private async makeWorkDisk() {
    const work = this.path("work");
    const [[privateKey, publicKey], [hostPrivateKey, hostKey]] = [await keyPair(), await keyPair()];
    this.connection = { host: "192.168.50.2", user: "tester", privateKey, hostKey };
    writeFiles(work, { "keys/host": hostPrivateKey, "keys/user.pub": publicKey });
    cpSync(this.project.folder, join(work, "okd-lab"), { recursive: true, preserveTimestamps: true });
    await execa("rm", [join(work, "okd-lab/node_modules")]);
    await execa("cp", ["-rH", join(PACKAGE_ROOT, "node_modules"), join(work, "okd-lab")]);
    await execa("cp", [await obtain(tinyGuest, quiet), join(work, "guest.qcow2")]);
    await copyBuiltPulumi(join(work, "cache"));
    await execa("chown", ["-R", "1000:1000", work]);
    const format = ["-q", "-t", "ext4", "-L", "work", "-E", "root_owner=1000:1000", "-d", work];
    await execa("mke2fs", [...format, this.path("work.raw"), "4G"]);
    await execa("rm", ["-r", work]);
  }

  async start() {
    const base = await obtain(stockHost, quiet);
    await execa("qemu-img", ["create", "-f", "qcow2", "-F", "qcow2", "-b", base, this.path("root.qcow2"), "30G"]);
    await this.makeWorkDisk();
    for (const command of ["tuntap add uplink mode tap", `address add ${OUTSIDE}/24 dev uplink`, "link set uplink up"])
      await execa("ip", command.split(" "));
    const disks = { "root.qcow2": "qcow2", "work.raw": "raw" };
    this.qemu = execa(
      "qemu-system-x86_64",
      [
        // Not with AMD's virtualisation: on QEMU 7.2 the machine's own disk hung while a guest ran under its KVM.
        ..."-accel tcg,tb-size=2048 -cpu Nehalem -smp 2 -m 6G".split(" "),
        ..."-nodefaults -display none -device virtio-rng-pci".split(" "),
        ...["-serial", `file:${this.path("console.log")}`],
        ...["-nic", `tap,ifname=uplink,script=no,downscript=no,model=virtio`],
        ...Object.entries(disks).flatMap(([name, format]) => [
          "-drive",
          `file=${this.path(name)},format=${format},if=virtio,cache=unsafe`,
        ]),
      ],
      { reject: false, stderr: "inherit" },
    );
    await this.awaitBoot();
  }

  private async bootId() {
    const ready = "systemctl is-system-running --wait >/dev/null; cat /proc/sys/kernel/random/boot_id";
    return (await ssh(this.connection, [ready], { limitSeconds: 600 })).stdout;
  }

  private async awaitBoot(earlier = "") {
    const booted = await waitFor(1200, async () => ![earlier, ""].includes(await this.bootId()), 5);
    if (!booted) assert.fail(`The machine did not boot:\n${(await execa("tail", [this.path("console.log")])).stdout}`);
  }

  async reboot() {
    const earlier = await this.bootId();
    await ssh(this.connection, ["sudo systemctl reboot"]);
    await this.awaitBoot(earlier);
  }

  /** Each call is a new login, with the groups and the language that the user has by then. */
  async attempt(script: string) {
    console.error(`      $ ${script.split("\n")[0].slice(0, 110)}`);
    const input = `set -e\n{\n${IN_CHECKOUT}\n${script}\n} </dev/null 2>&1`;
    const { status, stdout, stderr } = await ssh(this.connection, ["bash"], { input });
    return { status, said: (stdout + stderr).replace(/\n+$/, "") };
  }

  async run(script: string) {
    const { status, said } = await this.attempt(script);
    assert.equal(status, 0, `${script}\n${said}`);
    return said;
  }

  async fails(script: string) {
    const { status, said } = await this.attempt(script);
    assert.notEqual(status, 0, `${script} did not fail\n${said}`);
    assert.doesNotMatch(said, /\n\s+at .*:\d+:\d+/, "no stack trace");
    return said;
  }

  async stop() {
    this.qemu?.kill();
    await this.qemu;
  }
}
