import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import type { Artefact } from "../../common/artefact";
import { waitFor } from "../../provider/host/wait";
import { type Project, scratchFolder } from "../support/project";
import { seconds } from "./measure";

/** It runs on the system's Python, which has libvirt's bindings. */
export const kcli: Artefact = {
  kind: "build",
  name: "kcli",
  takes: "20 seconds",
  script:
    'python3 -m pip install --quiet --target "$OUT" --no-deps kcli argcomplete prettytable wcwidth jinja2 markupsafe pyyaml',
};

const NET = "192.168.151";
const SIZES = { 10: [2, 3072], 11: [1, 2048], 12: [1, 2048] };

/** Three VMs until cloud-init has finished as seen over SSH, and their removal, with network, pool and image. */
export async function timeKcli(project: Project, installed: string, image: string, virttype: string) {
  const home = scratchFolder();
  const pool = join(home, "pool");
  const env = { ...project.env, HOME: home, PYTHONPATH: installed };
  const run = async (...args: string[]) => {
    const { exitCode, all } = await project.attempt("/usr/bin/python3", [join(installed, "bin/kcli"), ...args], {
      env,
      cwd: home,
    });
    if (exitCode !== 0) throw new Error(`kcli ${args.join(" ")}\n${all}`);
  };
  for (const folder of [pool, join(home, ".kcli")]) mkdirSync(folder);
  const key = join(home, ".kcli/id_ed25519");
  await project.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key);
  const client = { type: "kvm", url: project.env.LIBVIRT_DEFAULT_URI, pool: "kcli" };
  writeFileSync(join(home, ".kcli/config.yml"), stringify({ default: { client: "bench" }, bench: client }));
  const machines = Object.entries(SIZES).map(([end, [numcpus, memory]]) => {
    const nets = [{ name: "kcli", nic: "eth0", ip: `${NET}.${end}`, mask: "24", gateway: `${NET}.1` }];
    const hardware = { numcpus, memory, virttype, cpumodel: "qemu64", nested: false, rng: true, disks: [20] };
    return [`kcli${end}`, { image: "guest.qcow2", start: false, nets, ...hardware }];
  });
  writeFileSync(join(home, "plan.yml"), stringify(Object.fromEntries(machines)));

  const defining = await seconds(async () => {
    await project.run("cp", image, join(pool, "guest.qcow2"));
    await run("create", "pool", "-p", pool, "kcli");
    await run("create", "network", "-c", `${NET}.0/24`, "kcli");
    await run("create", "plan", "-f", "plan.yml", "bench");
  });
  // Not timed. The guest's kernel has no driver for kcli's SATA drive, and the disk gets the cache mode that ours has.
  for (const [name] of machines) {
    const xml = (await project.virsh("dumpxml", String(name)))
      .replace(/bus='sata'\/>([^]*?)<address type='drive'[^>]*>/, "bus='ide'/>$1")
      .replace("type='qcow2'", virttype === "qemu" ? "$& cache='unsafe'" : "$&");
    writeFileSync(join(home, "domain.xml"), xml);
    await project.virsh("define", join(home, "domain.xml"));
  }
  const booting = await seconds(async () => {
    await run("start", "plan", "bench");
    const options = [
      "-F",
      "/dev/null",
      "-i",
      key,
      "-oBatchMode=yes",
      "-oStrictHostKeyChecking=no",
      "-oUserKnownHostsFile=/dev/null",
      "-oKexAlgorithms=curve25519-sha256",
    ];
    const done = "until [ -e /run/cloud-init/result.json ]; do sleep 1; done";
    const up = async (end: string) =>
      !(await project.attempt("ssh", [...options, `debian@${NET}.${end}`, done])).failed;
    const reached = await Promise.all(Object.keys(SIZES).map((end) => waitFor(400, () => up(end))));
    if (reached.includes(false)) throw new Error("kcli's VMs do not answer over SSH.");
  });
  const removing = await seconds(async () => {
    await run("delete", "plan", "-y", "bench");
    await run("delete", "network", "-y", "kcli");
    await run("delete", "pool", "-y", "--full", "kcli");
  });
  return defining + booting + removing;
}
