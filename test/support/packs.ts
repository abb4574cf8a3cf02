import { createHash } from "node:crypto";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { encodeHeader, type PackDescription } from "../../common/packs/format";
import { Project, scratchFolder } from "./project";

export const PACKED_CONFIG = {
  distribution: "okd",
  domain: "class.test",
  network: { cidr: "192.168.140.0/24" },
  nodes: {
    boss: { role: "master", address: "192.168.140.10", cpus: 4, memory: "12GiB", disk: "60GiB" },
    node01: { role: "worker", address: "192.168.140.11", cpus: 2, memory: "8GiB", disk: "60GiB", disks: ["5GiB"] },
  },
  install: { variables: { osm_cluster_network_cidr: "10.0.0.0/14", note: "kept" } },
  addons: { nfs: { volumes: 2 } },
};

/** A blank qcow2 file's bytes. */
export function blankDisk(...flags: string[]) {
  const file = join(scratchFolder(), "disk");
  execFileSync("qemu-img", ["create", "-q", "-f", "qcow2", "-o", "cluster_size=512", ...flags, file, "1M"]);
  return readFileSync(file);
}

/** Writes a pack of a lab with `PACKED_CONFIG`'s nodes, all of whose disks are this one. */
export function writeBlankPack(
  changes: Partial<PackDescription> = {},
  disk = blankDisk(),
  file = join(scratchFolder(), "class.pack"),
) {
  const stored = { bytes: disk.length, sha256: createHash("sha256").update(disk).digest("hex"), sizeGiB: 1 };
  const description: PackDescription = {
    created: "2026-01-02T03:04:05.000Z",
    expires: "2126-01-02T03:04:05.000Z",
    config: PACKED_CONFIG,
    files: {},
    objects: {},
    seed: "the packer's",
    base: stored,
    nodes: [
      { name: "boss", disk: stored, extraDisks: [], images: [] },
      { name: "node01", disk: stored, extraDisks: [stored], images: [] },
    ],
    ...changes,
  };
  writeFileSync(file, Buffer.concat([encodeHeader(description), disk, disk, disk, disk]));
  return file;
}

/** Somebody else's host, with a home, a cache and a hypervisor of its own. Its stack file has only this config. */
export function otherHost(stack: string, config: Record<string, unknown>) {
  const project = new Project(stack);
  project.env.OKD_LAB_CACHE = scratchFolder();
  writeFileSync(project.stackFile, "config: {}\n");
  project.configure(config);
  return project;
}

/** What a node says to a login with this key, and which host key it shows. */
export async function tryKey(project: Project, login: string, key: string) {
  const [file, known] = [join(scratchFolder(), "key"), join(scratchFolder(), "known")];
  writeFileSync(file, key, { mode: 0o600 });
  const settings = ["BatchMode=yes", "IdentitiesOnly=yes", "StrictHostKeyChecking=no", `UserKnownHostsFile=${known}`];
  const args = ["-F", "/dev/null", "-i", file, ...settings.map((each) => `-o${each}`), login, "echo let in"];
  const { all = "" } = await project.attempt("ssh", args);
  return { said: all, hostKey: readFileSync(known, "utf8").split(/\s+/)[2] };
}
