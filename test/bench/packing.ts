import assert from "node:assert/strict";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Project, scratchFolder } from "../support/project";
import { seconds, timed } from "./measure";

const POOL = "/var/lib/libvirt/images/okd-lab-sandbox";

const mibOf = (file: string) => statSync(file).size / 2 ** 20;

/**
 * `lab pack` of the running lab, and then `qemu-img convert -c` of the same disks. That gets every advantage: the VMs
 * are paused for it, it reads the pool directly, and it stores the guest image once.
 */
export async function timePacking(project: Project, file: string) {
  const command = ["scripts/lab", "--stack", "sandbox", "pack", file, "--yes"];
  const { total, mib } = await timed(project, command, { sampled: true });

  for (const name of (await project.virsh("list", "--name")).trim().split("\n")) await project.virsh("suspend", name);
  const disks = readdirSync(join(project.root, "home/hypervisor", POOL)).filter((name) => name.endsWith(".qcow2"));
  assert.equal(disks.length, 4);
  const base = join(POOL, String(disks.find((name) => name.includes("base-"))));
  const output = scratchFolder();
  const convert = await seconds(async () => {
    for (const name of disks) {
      const overlay = join(POOL, name) === base ? [] : ["-B", base, "-F", "qcow2"];
      const args = ["convert", "-c", "-U", "-O", "qcow2", ...overlay, join(POOL, name), join(output, name)];
      await project.run("nsenter", "-t", project.holder, "-m", "qemu-img", ...args);
    }
  });
  const convertedMiB = disks.reduce((sum, name) => sum + mibOf(join(output, name)), 0);
  rmSync(output, { recursive: true });
  return { pack: total, packedMiB: mibOf(file), packMemoryMiB: mib, convert, convertedMiB };
}
