import { distributionNamed } from "../../distributions";
import { clusterNodes } from "../../host/api";
import { LAB } from "../../plan/command";
import { messageOf } from "../../plan/errors";
import { type AddonHealth, checkAddons, readVitals, warningsOf } from "../health";
import { type Invocation, readBlueprint } from "../invocation";
import { type Power, survey } from "../power";
import { Pulumi } from "../pulumi";
import type { LabState } from "../state";
import { table } from "../table";

interface Report {
  nodes: { name: string; power: Power | "unknown"; ready: boolean }[];
  api: string;
  addons?: AddonHealth[];
  warnings?: string[];
  next?: string;
}

async function look(state: LabState, flag: string): Promise<Report> {
  const { login, clusters } = state;
  const [start, refresh] = [`${LAB} start ${flag}`, `${LAB} up --refresh ${flag}`];
  const { certificates = [], renewal = "" } = clusters[0] ? distributionNamed(clusters[0].distribution).upkeep : {};
  const warnings: string[] = [];
  const machines = await survey(state.machines).catch((error: unknown) => {
    warnings.push(messageOf(error).replace(/\n[^]*/, ""));
    return state.machines.map((machine) => ({ ...machine, power: "unknown" as const }));
  });
  const has = (...powers: string[]): boolean => machines.some(({ power }) => powers.includes(power));
  const absent = !login ? "not there yet, as the last up did not finish" : !has("running", "unknown") && "off";
  const [vitals, cluster] = await Promise.all([
    readVitals(
      machines.filter(({ power }) => power === "running"),
      certificates,
    ),
    login && !absent ? clusterNodes(login.api).catch(messageOf) : String(absent),
  ]);
  const answers = typeof cluster !== "string";
  const nodes = machines.map(({ node, fqdn, role, power }) => ({
    name: node,
    power,
    ready: power === "running" && answers && (role === "lb" ? vitals.has(fqdn) : cluster.get(fqdn) === true),
  }));
  for (const [fqdn, read] of vitals)
    warnings.push(...warningsOf(read, start, renewal).map((text) => `${fqdn.split(".")[0]}: ${text}`));
  const addons = answers ? await checkAddons(state) : [];
  const unready = nodes.find(({ ready }) => !ready)?.name;
  const advice: [when: unknown, command: string][] = [
    [has("gone"), refresh],
    [has("unknown", "off", "paused"), start],
    [!login, `${LAB} up ${flag}`],
    // The admin's binding, the network, or a node's place in the cluster is gone.
    [
      answers
        ? machines.some(({ fqdn, role }) => role !== "lb" && !cluster.has(fqdn))
        : !vitals.size || cluster.includes("answers 403"),
      refresh,
    ],
    [unready, `${LAB} ssh ${flag} ${unready}   # unless it has only just started`],
    [addons.some(({ healthy }) => !healthy), refresh],
  ];
  return {
    nodes,
    addons,
    warnings,
    api: answers ? `${login?.api.server} answers` : cluster,
    next: advice.find(([when]) => when)?.[1],
  };
}

export default async function status(invocation: Invocation): Promise<void> {
  const flag = `--stack ${invocation.stack}`;
  const state = await (await Pulumi.for(invocation)).state();
  const report: Report = state?.machines.length
    ? await look(state, flag)
    : {
        nodes: readBlueprint(invocation).plan.nodes.map(({ name }) => ({ name, power: "off", ready: false })),
        api: "none, as the lab is not built",
        next: `${LAB} up ${flag}`,
      };
  const { api, next, addons = [], warnings = [] } = report;
  if (invocation.json) {
    const nodes = report.nodes.map(({ name, power, ready }) => ({ name, running: power === "running", ready }));
    return console.log(JSON.stringify({ healthy: !next, nodes, addons, warnings }, null, 2));
  }
  const rows = report.nodes.map(({ name, power, ready }) => [name, power, ready ? "Ready" : "not Ready"]);
  console.log(table([["NAME", "VM", "NODE"], ...rows]));
  for (const { name, message } of addons) console.log(`\n${name}: ${message}`);
  for (const warning of warnings) console.log(`\nwarning: ${warning}`);
  console.log(`\nAPI:  ${api}\nNext: ${next ?? `eval "$(${LAB} env ${flag})"`}`);
}
