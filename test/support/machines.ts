import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { inGerman } from "./german";
import { Project } from "./project";
import { startGuest } from "./sshd";

/**
 * The `dev` stack's libvirt resources on a real libvirtd, with a blank disk for a guest image.
 * The nodes' addresses are on loopback, where one sshd answers for them all. `far` enters the namespace for those.
 */
export async function blankLab(
  addresses: string[],
  first?: (project: Project) => Promise<unknown>,
  far: string[] = [],
) {
  const project = new Project("dev");
  const guest = await startGuest(22, far);
  for (const address of addresses)
    await execa("env", [...far, "ip", "address", "replace", `${address}/32`, "dev", "lo"]);
  const guestImage = join(project.root, "blank.qcow2");
  await execa("qemu-img", ["create", "-f", "qcow2", guestImage, "1G"]);
  const images = join(project.root, "images");
  for (const name of Object.values(DEFAULT_IMAGES).flat()) {
    mkdirSync(join(images, name), { recursive: true });
    writeFileSync(join(images, name, "manifest.json"), "");
  }
  // Nothing reads them here, but the preflight looks for each.
  const sources = { guestImage, images, client: project.root, installer: images, rpms: images };
  project.useProgram("test/engine/programs/machines.ts");
  // Blank guests touch none of their memory, so any host can run them.
  project.configure({ sources, allowUndersized: true, preparedImages: false });
  project.env.GUEST = guest.folder;
  await first?.(project);
  await inGerman(
    () => project.env,
    () => project.enter(),
  );
  return {
    project,
    sources,
    guest,
    /** Defines someone else's object. */
    async define(command: string, xml: string) {
      writeFileSync(join(project.root, "theirs.xml"), xml);
      await project.virsh(command, join(project.root, "theirs.xml"));
    },
    destroy: () => project.run("pulumi", "destroy", "--yes", "--skip-preview"),
    async end() {
      await guest.stop();
      await project.lab("destroy", "--yes", "--skip-preview");
    },
  };
}

export type BlankLab = Awaited<ReturnType<typeof blankLab>>;
