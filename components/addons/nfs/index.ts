/** A default StorageClass over NFS. */
import type { NfsFacts } from "../../../common/addons/nfs";
import { digest } from "../../../common/digest";
import type { Problem } from "../../../common/errors";
import { publishedImage } from "../../../common/images";
import { type Variables, withVariables } from "../../../common/shell";
import { masterOf, membersOf, withRole } from "../../config/plan";
import { readText } from "../../distributions/files";
import { checkScript } from "../../distributions/scripts";
import type { Addon, NodeStep } from "../addon";
import { dynamic, pool, PROVISIONER_IMAGE, REGISTRY_CLAIM, registryStorage, type Share } from "./objects";

const MASTER_EXPORT = "/srv/okd-lab-nfs";

export const nfs: Addon<"nfs", NfsFacts> = {
  holds: {
    // The user's own server has no such step, and keeps its files.
    export: { losses: ["the NFS volumes lose all their files, the released volumes too"] },
    // The registry starts empty on its new storage, whichever way it moves.
    registry: { losses: ["the integrated registry loses all its images"], alsoWhenMade: true },
  },

  problems({ server, path, registry }, { plan, distribution }) {
    const problems: Problem[] = [];
    const add = (key: string, message: string): unknown => problems.push({ key: `addons.nfs.${key}`, message });
    if (server && !path) {
      add("path", `is needed with a server. Give the path that ${server} exports, such as /srv/nfs or /.`);
    }
    if (path && !server) add("server", "is needed with a path. Leave both out, and the master exports a folder.");
    if (registry && !distribution.cluster.registryStorage) {
      add("registry", `is for OKD's integrated registry, which ${plan.distribution} lacks. Remove it.`);
    }
    return problems;
  },

  parts(settings, { plan, distribution }) {
    const master = masterOf(plan);
    const { server = master.address, path = MASTER_EXPORT, provisioner, registry } = settings;
    const subject = `${server}:${path}`;
    // Labs may share an export. A volume cannot move, so its name follows from where it is.
    const top = `okd-lab-${plan.domain}`;
    const share = (folder: string): [string, Share] => [
      `nfs-${digest(subject, 4)}-${folder}`,
      { server, path: `${path.replace(/\/$/, "")}/${top}/${folder}` },
    ];
    const isPool = provisioner === "pool";
    const numbers = isPool ? Array.from({ length: settings.volumes }, (_, index) => String(index + 1)) : [];
    const folders = isPool ? [...numbers] : ["claims"];
    if (registry) folders.push("registry");

    const script = (name: string, variables: Variables = {}): string =>
      withVariables(
        { SERVER: server, EXPORT: path, ...variables },
        ["../port.sh", "mount.sh", name].map((file) => readText(__dirname, file)).join(""),
      );
    const undoable = (name: string, variables: Variables): Pick<NodeStep, "script" | "undo" | "subject"> => ({
      script: script(name, { ...variables, ACTION: "make" }),
      undo: script(name, { ...variables, ACTION: "remove" }),
      subject,
    });
    const onMaster = { when: "installed" as const, nodes: [master] };
    const check = {
      what: "write to the NFS export",
      nodes: membersOf(plan),
      script: checkScript(plan, script("check.sh")),
      isCheck: true,
    };
    const steps: NodeStep[] = [];
    if (settings.server) {
      steps.push({ ...check, name: "server-check", when: "prepared" });
    } else {
      // The export comes after the install, which starts the firewall in which it opens a port.
      const exportScripts = undoable("export.sh", { RANGE: plan.network.cidr });
      steps.push({ ...onMaster, name: "export", what: "export the folder", ...exportScripts });
      steps.push({ ...check, name: "check", when: "installed" });
    }
    const folderScripts = undoable("folders.sh", { TOP: top, FOLDERS: folders.map((folder) => `${top}/${folder}`) });
    steps.push({ ...onMaster, name: "folders", what: "make the volumes' folders", ...folderScripts });
    const move = registry && distribution.cluster.registryStorage?.(plan, REGISTRY_CLAIM);
    if (move) {
      steps.push({ ...move, name: "registry", what: "move the registry's storage", when: "proved", nodes: [master] });
    }

    const { busybox } = distribution.guest.tools(plan);
    const storage = isPool ? pool(numbers.map(share)) : dynamic(share("claims")[1], distribution.cluster.hasSccs);
    const workers = withRole(plan, "worker");
    return {
      images: () => (isPool ? [busybox] : [busybox, publishedImage(PROVISIONER_IMAGE, plan.sources.images)]),
      steps,
      objects: registry ? [...storage, ...registryStorage(...share("registry"))] : storage,
      facts: {
        provisioner,
        subject,
        volumes: numbers.length,
        image: busybox.name,
        writer: (workers[0] ?? master).fqdn,
        reader: (workers[1] ?? master).fqdn,
      },
      outputs: { nfsExport: subject },
    };
  },
};
