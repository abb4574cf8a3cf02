import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { Project } from "./project";
import { startGuest } from "./sshd";

/**
 * The `dev` stack's libvirt resources on a real libvirtd, with a blank disk for a guest image.
 * The nodes' addresses are on loopback, where one sshd answers for them all.
 */
export async function blankLab(addresses: string[]) {
  const project = new Project("dev");
  const guest = await startGuest(22);
  for (const address of addresses) await execa("ip", ["address", "replace", `${address}/32`, "dev", "lo"]);
  const guestImage = join(project.root, "blank.qcow2");
  await execa("qemu-img", ["create", "-f", "qcow2", guestImage, "1G"]);
  const sources = { guestImage, client: project.root };
  project.useProgram("test/engine/programs/machines.ts");
  project.configure({ sources });
  project.env.GUEST = guest.folder;
  await project.enter();
  return {
    project,
    sources,
    /** Defines someone else's object. */
    async define(command: string, xml: string) {
      writeFileSync(join(project.root, "theirs.xml"), xml);
      await project.virsh(command, join(project.root, "theirs.xml"));
    },
    /** Runs a program where the guests' networks are. */
    inside(...command: string[]) {
      const holder = readFileSync(join(project.root, "home/hypervisor/holder.pid"), "utf8").trim();
      return project.run("nsenter", "-t", holder, "-n", ...command);
    },
    destroy: () => project.run("pulumi", "destroy", "--yes", "--skip-preview"),
    async end() {
      await guest.stop();
      await project.lab("destroy", "--yes", "--skip-preview");
    },
  };
}

export type BlankLab = Awaited<ReturnType<typeof blankLab>>;
