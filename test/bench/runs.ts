/** One round of each measure, by the names under which its figures are reported. */
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { cachePath } from "../../common/paths";
import { blueprint } from "../../components/distributions";
import { releaseOf } from "../../components/distributions/kubernetes/releases";
import { obtain } from "../../provider/cache";
import { imageFolder } from "../../provider/cache/images";
import { eventually } from "../../provider/host/wait";
import { localKvmWorks } from "../../provider/libvirt/domain";
import { Project, scratchFolder } from "../support/project";
import { kcli, timeKcli } from "./kcli";
import { seconds, timed, untilReady } from "./measure";
import { timePacking } from "./packing";

export const sandbox = blueprint({ distribution: "kubernetes" }, "The benchmark");
const { plan, distribution } = sandbox;
const say = console.error;
const lab = (...args: string[]) => ["scripts/lab", "--stack", "sandbox", ...args];

export async function startBench(timelines?: string) {
  const [project, machines] = [new Project("sandbox"), new Project("sandbox")];
  const [image, installed] = [await obtain(distribution.image.base(plan), say), await obtain(kcli, say)];
  const type = (await localKvmWorks()) ? "kvm" : "qemu";
  const scratch = scratchFolder();
  const [bundle, cache, pack] = ["bundle", "cache", "pack"].map((name) => join(scratch, name));

  // The labs use a cache of their own, so that the user's prepared image is neither used nor removed.
  await project.lab("bundle", "export", bundle);
  project.env.OKD_LAB_CACHE = cache;
  await project.lab("bundle", "import", bundle);
  await project.enter();
  // With this in it the one hypervisor outlives each destroy. Its first call, which takes seconds, is no one's.
  await project.virsh("pool-define-as", "keep", "dir", "--target", scratch);
  await project.virsh("capabilities");
  machines.env = {
    ...project.env,
    OKD_LAB_HOME: join(machines.root, "home"),
    PULUMI_BACKEND_URL: `file://${machines.root}`,
  };
  machines.configure({ preparedImages: false });
  machines.useProgram("test/bench/machines.ts");
  await machines.run("pulumi", "stack", "select", "--create", "sandbox");

  const link = await project.run("ip", "-4", "-o", "address", "show", `okd-v${project.holder}`);
  const registry = `${/inet ([\d.]+)/.exec(link)?.[1]}:5000`;
  writeFileSync(
    join(scratch, "registry.yml"),
    JSON.stringify({ version: "0.1", storage: { filesystem: { rootdirectory: scratch } }, http: { addr: registry } }),
  );
  execa("docker-registry", ["serve", join(scratch, "registry.yml")], { stdio: "ignore", reject: false }).unref();
  const [masters, workers] = plan.nodes.map((node) =>
    distribution.guest.images(plan, node).filter(({ name }) => !name.includes("busybox")),
  );
  const tags = (images: typeof masters) => images.map(({ name }) => name.split("/")[1]);
  for (const [index, each] of masters.entries()) {
    const flags = [
      "--quiet",
      "--preserve-digests",
      "--dest-tls-verify=false",
      `--src-shared-blob-dir=${cachePath("blobs")}`,
    ];
    const cwd = await imageFolder(each, say);
    await eventually(20, () =>
      execa("skopeo", ["copy", ...flags, "oci:.:image", `docker://${registry}/${tags(masters)[index]}`], { cwd }),
    );
  }

  async function showTimeline(name: string) {
    say(await project.lab("timeline"));
    if (timelines) await project.lab("timeline", "--output", join(timelines, `${name}.svg`));
  }

  async function upToReady(name: string) {
    const began = Date.now();
    const { total, said } = await timed(project, lab("up", "--yes"));
    assert.match(said, /Uploading the prepared/, said);
    assert.equal(/Preparing the image/.test(said), name === "firstLab");
    await showTimeline(name);
    return { [name]: await untilReady(project, String(project.env.KUBECONFIG), began), [`${name}Whole`]: total };
  }

  return {
    async byHand() {
      const variables = {
        IMAGE: image,
        REGISTRY: registry,
        TYPE: type,
        VERSIONS: Object.values(releaseOf(plan).versions).join(" "),
      };
      const env = {
        ...project.env,
        ...variables,
        MASTER_IMAGES: tags(masters).join(" "),
        WORKER_IMAGES: tags(workers).join(" "),
      };
      const script = (verb: string) =>
        execa("bash", [join(__dirname, "by-hand.sh"), verb], { env, cwd, timeout: 1_200_000 });
      const cwd = scratchFolder();
      const began = Date.now();
      const byHandWhole = await seconds(() => script("up"));
      const byHand = await untilReady(project, join(cwd, "kubeconfig"), began);
      await script("down");
      return { byHand, byHandWhole };
    },

    async firstLab() {
      for (const entry of readdirSync(join(cache, "artefacts")).filter((name) => name.startsWith("prepared-image"))) {
        rmSync(join(cache, "artefacts", entry), { recursive: true });
      }
      const times = await upToReady("firstLab");
      await project.lab("destroy", "--yes");
      return times;
    },

    async secondLab() {
      const times = await upToReady("secondLab");
      const packing = await timePacking(project, pack);
      return { ...times, ...packing, destroy: (await timed(project, lab("destroy", "--yes"))).total };
    },

    async fromPack() {
      assert.ok(existsSync(pack), "fromPack starts from the pack that secondLab writes, so measure that too.");
      const stackFile = readFileSync(project.stackFile);
      project.configure({ startFrom: pack });
      // The login follows the step that waits until each node has reported in this boot that it is Ready.
      const { total, seen, said } = await timed(project, lab("up", "--yes"), { lines: /:Login \S+ created/ });
      assert.equal(seen.length, 1, said);
      await showTimeline("fromPack");
      await project.lab("destroy", "--yes");
      writeFileSync(project.stackFile, stackFile);
      return { fromPack: seen[0], fromPackWhole: total };
    },

    kcli: async () => ({ kcli: await timeKcli(project, installed, image, type) }),

    async machines() {
      const verb = (name: string) =>
        timed(machines, ["pulumi", name, "--yes", "--skip-preview"], {
          lines: /:(Preflight|Credentials) \S+ creating|deleting/,
        });
      const [up, destroy] = [await verb("up"), await verb("destroy")];
      const pulumiStartUp = up.seen[0] + destroy.seen[0];
      return { machines: up.total + destroy.total - pulumiStartUp, pulumiStartUp };
    },

    async previews() {
      const preview = (count: number) => {
        const nodes = Object.fromEntries(
          Array.from({ length: count }, (_, index) => [`node${index}`, index ? {} : { role: "master" }]),
        );
        writeFileSync(join(project.folder, "Pulumi.dev.yaml"), JSON.stringify({ config: { "okd-lab:nodes": nodes } }));
        return timed(project, ["scripts/lab", "preview"], { sampled: true });
      };
      const [few, many] = [await preview(3), await preview(30)];
      await project.run("pulumi", "stack", "select", "sandbox");
      return { preview3: few.total, preview30: many.total, preview30MiB: many.mib };
    },

    async bundles() {
      const target = join(scratch, "imported");
      const exported = await timed(project, lab("bundle", "export", bundle), { sampled: true });
      const imported = await timed(project, ["env", `OKD_LAB_CACHE=${target}`, ...lab("bundle", "import", bundle)], {
        sampled: true,
      });
      const tar = await timed(project, ["sh", "-c", 'tar -c -C "$0" artefacts blobs | sha256sum', target]);
      rmSync(target, { recursive: true });
      return {
        export: exported.total,
        import: imported.total,
        tar: tar.total,
        bundleMiB: Math.max(exported.mib, imported.mib),
      };
    },
  };
}
