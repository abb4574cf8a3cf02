import type { Pack } from "../../common/packs/format";
import { redact } from "../../common/redact";
import { formatMiB } from "../../common/size";
import { addonsOf } from "../../components/addons";
import { libvirtUriOf, type Plan } from "../../components/config/plan";
import { imagesOf } from "../../components/distributions/node-images";
import { manifestsOf } from "../../components/manifests/planned";
import { usersOf } from "../../components/users/planned";
import { type Invocation, readBlueprint, say, warn } from "../invocation";
import { table } from "../table";

function packLines({ nodes }: Plan, pack: Pack): string[] {
  const [own, packed] = [nodes, pack.nodes].map((all) => all.map(({ name }) => name)) as [string[], string[]];
  const lists = {
    "New nodes": own.filter((name) => !packed.includes(name)),
    "Packed nodes that are left out": packed.filter((name) => !own.includes(name)),
  };
  return [
    `From a pack of ${pack.created.slice(0, 10)}, which starts until ${pack.expires.slice(0, 10)}`,
    ...Object.entries(lists).flatMap(([label, names]) => (names.length ? `${label}: ${names.join(", ")}` : [])),
  ];
}

export default function showPlan(invocation: Invocation): void {
  const lab = readBlueprint(invocation);
  const { plan, distribution, warnings } = lab;
  for (const warning of warnings) warn(warning);
  const addons = addonsOf(lab).map(({ name }) => name);
  const nodes = plan.nodes.map((node) => {
    const images = imagesOf(lab, node);
    const all = [...images.cluster, ...Object.values(images.addons).flat(), ...images.manifests];
    return { ...node, images: [...new Set(all.map(({ name }) => name))] };
  });
  if (invocation.json) {
    const json = { distribution: plan.distribution, domain: plan.domain, nodes, addons };
    return console.log(JSON.stringify(json, null, 2));
  }
  const { cidr, existing, bridge } = plan.network;
  const joined = existing ? `the existing network ${existing}` : bridge && `the bridge ${bridge}`;
  const namesHypervisor = [plan, ...nodes].some(({ libvirtUri }) => libvirtUri);
  const rows = nodes.map((node) => [
    node.fqdn,
    node.role,
    node.address,
    node.cpus,
    formatMiB(node.memoryMiB),
    [node.diskGiB, ...(node.extraDisksGiB ?? [])].map((size) => `${size}GiB`).join(" + "),
    node.images.length,
    ...(namesHypervisor ? [libvirtUriOf(plan, process.env, node)] : []),
  ]);
  console.log(`${distribution.title} on ${joined ?? "its own network"}, ${cidr}\n`);
  if (plan.proxy.url)
    say(`Its proxy is ${redact(plan.proxy.url)}${plan.proxy.configured ? "" : ", from the environment"}.`);
  const header = ["NODE", "ROLE", "ADDRESS", "CPUS", "MEMORY", "DISK", "IMAGES"];
  if (namesHypervisor) header.push("HYPERVISOR");
  console.log(table([header, ...rows]));
  if (plan.pack) console.log(`\n${packLines(plan, plan.pack).join("\n")}`);
  const [users, objects] = [usersOf(plan).length, manifestsOf(lab).manifests.length];
  if (users) console.log(`\nUsers beside the admin: ${users}`);
  if (objects) console.log(`\nObjects from manifests: ${objects}`);
  if (addons.length) console.log(`\nAdd-ons: ${addons.join(", ")}`);
}
