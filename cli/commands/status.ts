import { LAB } from "../../common/command";
import { messageOf } from "../../common/errors";
import { distributionNamed } from "../../components/distributions";
import {
  checkAddons,
  checkServices,
  type PartHealth,
  readVitals,
  uncheckedServices,
  warningsOf,
} from "../../provider/health/cluster";
import { type Power, readPower } from "../../provider/health/power";
import { clusterNodes } from "../../provider/kube/api";
import { type Invocation, readBlueprint } from "../invocation";
import { Pulumi } from "../pulumi";
import type { LabMachine, LabState, OneLab } from "../state";
import { table } from "../table";

interface Report {
  nodes: { name: string; power: Power | "unknown"; ready: boolean }[];
  api: string;
  services?: PartHealth[];
  addons?: PartHealth[];
  warnings?: string[];
  next?: string;
}

async function lookAt(lab: OneLab, flag: string, nameOf: (machine: LabMachine) => string): Promise<Report> {
  const { login, clusters } = lab;
  const [start, refresh] = [`${LAB} start ${flag}`, `${LAB} up --refresh ${flag}`];
  const { certificates = [], renewal = "" } = clusters[0]
    ? distributionNamed(clusters[0].distribution).cluster.upkeep
    : {};
  const warnings: string[] = [];
  const machines = await readPower(lab.machines).catch((error: unknown) => {
    warnings.push(messageOf(error).replace(/\n[^]*/, ""));
    return lab.machines.map((machine) => ({ ...machine, power: "unknown" as const }));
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
  const nodes = machines.map((machine) => {
    const { fqdn, role, power } = machine;
    const works = answers && (role === "lb" ? vitals.has(fqdn) : cluster.get(fqdn) === true);
    return { name: nameOf(machine), power, ready: power === "running" && works };
  });
  for (const machine of machines) {
    const read = vitals.get(machine.fqdn);
    if (read) warnings.push(...warningsOf(read, start, renewal).map((text) => `${nameOf(machine)}: ${text}`));
  }
  const asked = answers ? clusters : [];
  const [addons, ...ofClusters] = await Promise.all([answers ? checkAddons(lab) : [], ...asked.map(checkServices)]);
  const services = ofClusters.flat();
  warnings.push(...asked.flatMap((each) => uncheckedServices(each, flag) ?? []));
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
    [services.some(({ healthy }) => !healthy), `${start}   # after the remedy above, or to wait for what is starting`],
    [addons.some(({ healthy }) => !healthy), refresh],
  ];
  return {
    nodes,
    services,
    addons,
    warnings,
    api: answers ? `${login?.api.server} answers` : cluster,
    next: advice.find(([when]) => when)?.[1],
  };
}

/** Each Lab is asked by itself. With several, a machine goes by its name in libvirt, since host names may repeat. */
export async function look({ labs }: LabState, flag: string): Promise<Report> {
  const nameOf = ({ name, node }: LabMachine): string => (labs.length > 1 ? name : node);
  const reports = await Promise.all(labs.map((lab) => lookAt(lab, flag, nameOf)));
  return {
    nodes: reports.flatMap(({ nodes }) => nodes),
    services: reports.flatMap(({ services = [] }) => services),
    addons: reports.flatMap(({ addons = [] }) => addons),
    warnings: [...new Set(reports.flatMap(({ warnings = [] }) => warnings))],
    api: reports.map(({ api }) => api).join("; "),
    next: reports.find(({ next }) => next)?.next,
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
  const services = (report.services ?? []).map((each) => ({
    ...each,
    message: each.message,
  }));
  if (invocation.json) {
    const nodes = report.nodes.map(({ name, power, ready }) => ({ name, running: power === "running", ready }));
    return console.log(JSON.stringify({ healthy: !next, nodes, services, addons, warnings }, null, 2));
  }
  const rows = report.nodes.map(({ name, power, ready }) => [name, power, ready ? "Ready" : "not Ready"]);
  console.log(table([["NAME", "VM", "NODE"], ...rows]));
  if (services.length) console.log(`\n${services.map(({ message }) => message).join("\n")}`);
  for (const { name, message } of addons) console.log(`\n${name}: ${message}`);
  for (const warning of warnings) console.log(`\nwarning: ${warning}`);
  console.log(`\nAPI:  ${api}\nNext: ${next ?? `eval "$(${LAB} env ${flag})"`}`);
}
