import { redact } from "../../common/redact";
import { formatMiB } from "../../common/size";
import { addonsOf } from "../../components/addons";
import { libvirtUriOf } from "../../components/config/plan";
import { type Invocation, readBlueprint, say, warn } from "../invocation";
import { table } from "../table";

export default function showPlan(invocation: Invocation): void {
  const { plan, distribution, warnings } = readBlueprint(invocation);
  for (const warning of warnings) warn(warning);
  const addons = addonsOf({ plan, distribution });
  const nodes = plan.nodes.map((node) => ({
    ...node,
    images: [
      ...new Set(
        [...distribution.guest.images(plan, node), ...addons.flatMap(({ images }) => images(node))].map(
          ({ name }) => name,
        ),
      ),
    ],
  }));
  const names = addons.map(({ name }) => name);
  if (invocation.json) {
    return console.log(
      JSON.stringify({ distribution: plan.distribution, domain: plan.domain, nodes, addons: names }, null, 2),
    );
  }
  const { cidr, existing, bridge } = plan.network;
  const joined = existing ? `the existing network ${existing}` : bridge && `the bridge ${bridge}`;
  const placed = [plan, ...nodes].some(({ libvirtUri }) => libvirtUri);
  const rows = nodes.map((node) => [
    node.fqdn,
    node.role,
    node.address,
    node.cpus,
    formatMiB(node.memoryMiB),
    `${node.diskGiB}GiB`,
    node.images.length,
    ...(placed ? [libvirtUriOf(plan, process.env, node)] : []),
  ]);
  console.log(`${distribution.title} on ${joined ?? "its own network"}, ${cidr}\n`);
  if (plan.proxy.url)
    say(`Its proxy is ${redact(plan.proxy.url)}${plan.proxy.configured ? "" : ", from the environment"}.`);
  console.log(
    table([
      ["NODE", "ROLE", "ADDRESS", "CPUS", "MEMORY", "DISK", "IMAGES", ...(placed ? ["HYPERVISOR"] : [])],
      ...rows,
    ]),
  );
  if (names.length) console.log(`\nAdd-ons: ${names.join(", ")}`);
}
