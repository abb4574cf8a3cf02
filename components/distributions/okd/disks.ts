/** The variables that name one of a node's further disks. */
import { posix } from "node:path";
import type { Problem } from "../../../common/errors";
import { extraDiskDevice } from "../../../common/extra-disks";
import { isMap } from "../../../common/leaves";
import type { Node } from "../../../common/node";
import { withVariables } from "../../../common/shell";
import { membersOf, type Plan } from "../../config/plan";
import { readText } from "../files";
import { variableProblem } from "../inventory";
import { DOCKER_DISK } from "./variables";

const EXTRA_STORAGE = "container_runtime_extra_storage";
const DOCKER_FOLDER = "/var/lib/docker";
const LEAST_DOCKER_GIB = 10;

function valueOn(plan: Plan, node: Node, name: string): unknown {
  return { ...plan.install.variables, ...plan.nodeVariables[node.name] }[name];
}

/** Docker's own set-up takes a device's name with or without its folder. */
function dockerDevice(plan: Plan, node: Node): string | undefined {
  const given = valueOn(plan, node, DOCKER_DISK);
  return given && node.role !== "lb" ? posix.resolve("/dev", String(given).trim()) : undefined;
}

/**
 * The installer would have the disk mounted over Docker's folder at Docker's next start, which hides the preloaded images.
 * So the lab moves that folder to the disk itself, and keeps the variable from the installer.
 */
export function dockerDiskScript(plan: Plan, node: Node, INSTALLED: string): string {
  const DEVICE = dockerDevice(plan, node);
  if (!DEVICE) return "";
  return withVariables({ DEVICE, DOCKER_FOLDER, INSTALLED }, readText(__dirname, "guest/docker-disk.sh"));
}

/** The size of the disk that a node has as this device. */
function sizeOf({ extraDisksGiB = [] }: Node, device: unknown): number | undefined {
  return extraDisksGiB.find((_size, index) => extraDiskDevice(index) === device);
}

function lacks({ name }: Node): string {
  const devices = `${extraDiskDevice(0)}, ${extraDiskDevice(1)} and so on`;
  return `names a disk that ${name} lacks. Add it to nodes.${name}.disks, whose entries are ${devices}.`;
}

function dockerDiskProblem(plan: Plan, node: Node): string | undefined {
  const device = dockerDevice(plan, node);
  if (!device) return undefined;
  const size = sizeOf(node, device);
  if (size === undefined) return lacks(node);
  if (size >= LEAST_DOCKER_GIB) return undefined;
  return `names a disk too small for the images. Give it ${LEAST_DOCKER_GIB}GiB or more in nodes.${node.name}.disks.`;
}

function extraStorageProblem(plan: Plan, node: Node): string | undefined {
  const mounts = valueOn(plan, node, EXTRA_STORAGE) ?? [];
  if (!Array.isArray(mounts) || !mounts.every(isMap)) return "must be a list, each entry with a device and a path.";
  if (mounts.some(({ device }) => sizeOf(node, device) === undefined)) return lacks(node);
  const devices = [dockerDevice(plan, node), ...mounts.map(({ device }) => device)];
  if (new Set(devices).size < devices.length) return `uses one disk of ${node.name} twice. Give each use its own.`;
  const hidesImages = (path: unknown): boolean =>
    `${DOCKER_FOLDER}/`.startsWith(posix.join(String(path), "/")) || String(path).startsWith(`${DOCKER_FOLDER}/`);
  if (!mounts.some(({ path }) => hidesImages(path))) return undefined;
  return `would mount a disk over the preloaded images in ${DOCKER_FOLDER}. Name that disk in ${DOCKER_DISK}.`;
}

/** With `node`, for that node's own variables. Otherwise, for every node that does not override the lab's. */
export function diskProblems(plan: Plan, node?: Node): Problem[] {
  const checks = { [DOCKER_DISK]: dockerDiskProblem, [EXTRA_STORAGE]: extraStorageProblem };
  return Object.entries(checks).flatMap(([name, check]) => {
    const nodes = node ? [node] : membersOf(plan).filter((each) => !(name in (plan.nodeVariables[each.name] ?? {})));
    const message = nodes.map((each) => check(plan, each)).find(Boolean);
    return message ? [variableProblem(name, message)] : [];
  });
}
