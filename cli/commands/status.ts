import { labCommand } from "../../common/command";
import { type Status, statusOf } from "../../provider/health/status";
import { type Invocation, readBlueprint } from "../invocation";
import { Pulumi } from "../pulumi";
import { table } from "../table";

function notBuilt(invocation: Invocation): Status {
  return {
    nodes: readBlueprint(invocation).plan.nodes.map(({ name }) => ({ name, power: "off", ready: false })),
    api: "none, as the lab is not built",
    services: [],
    addons: [],
    warnings: [],
    next: labCommand("up"),
  };
}

export default async function status(invocation: Invocation): Promise<void> {
  const state = await (await Pulumi.for(invocation)).state();
  const found = state?.machines.length ? await statusOf(state.labs) : notBuilt(invocation);
  const { api, services, addons, warnings, next } = found;
  if (invocation.json) {
    const nodes = found.nodes.map(({ name, power, ready }) => ({ name, running: power === "running", ready }));
    return console.log(JSON.stringify({ healthy: !next, nodes, services, addons, warnings }, null, 2));
  }
  const rows = found.nodes.map(({ name, power, ready }) => [name, power, ready ? "Ready" : "not Ready"]);
  console.log(table([["NAME", "VM", "NODE"], ...rows]));
  if (services.length) console.log(`\n${services.map(({ message }) => message).join("\n")}`);
  for (const { name, message } of addons) console.log(`\n${name}: ${message}`);
  for (const warning of warnings) console.log(`\nwarning: ${warning}`);
  console.log(`\nAPI:  ${api}\nNext: ${next ?? `eval "$(${labCommand("env")})"`}`);
}
