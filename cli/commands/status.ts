import { PROVERS } from "../../addons/provers";
import { clusterNodes } from "../../host/api";
import { names } from "../../host/libvirt/virsh";
import { LAB } from "../../plan/command";
import { messageOf } from "../../plan/errors";
import { type Invocation, readBlueprint } from "../invocation";
import { Pulumi } from "../pulumi";
import type { LabState } from "../state";
import { table } from "../table";

interface Report {
  nodes: { name: string; running: boolean; ready: boolean }[];
  api: string;
  addons?: { name: string; healthy: boolean; message: string }[];
  next?: string;
}

async function look({ machines, login, pool, proofs }: LabState, flag: string): Promise<Report> {
  const list = (...args: string[]): Promise<string[] | undefined> =>
    names(pool?.uri ?? "", "list", ...args).catch(() => undefined);
  const [running, defined, cluster] = await Promise.all([
    list(),
    list("--all"),
    login ? clusterNodes(login.api).catch(messageOf) : "not there yet, as the last up did not finish",
  ]);
  const answers = typeof cluster !== "string";
  const nodes = machines.map(({ node, name, fqdn }) => {
    const isRunning = running?.includes(name) ?? false;
    return { name: node, running: isRunning, ready: isRunning && answers && cluster.get(fqdn) === true };
  });
  const addons = await Promise.all(
    (answers ? proofs : []).map(({ addon: name, api, facts }) =>
      PROVERS[name].check(api, facts).then(
        (message) => ({ name, healthy: true, message }),
        (error: unknown) => ({ name, healthy: false, message: messageOf(error) }),
      ),
    ),
  );
  const stopped = machines.filter(({ name }) => !running?.includes(name)).map(({ name }) => `virsh start ${name}`);
  const unready = nodes.find(({ ready }) => !ready)?.name;
  const env = `eval "$(${LAB} env ${flag})"`;
  const advice: [when: unknown, command: string][] = [
    [!running, `${env}; virsh list   # the hypervisor does not answer`],
    [machines.some(({ name }) => !defined?.includes(name)), `${LAB} up --refresh ${flag}`],
    [stopped.length, [env, ...stopped].join("; ")],
    [!login, `${LAB} up ${flag}`],
    [unready, `${LAB} ssh ${flag} ${unready}   # unless it has only just started`],
    [addons.some(({ healthy }) => !healthy), `${LAB} up --refresh ${flag}`],
  ];
  return {
    nodes,
    addons,
    api: answers ? `${login?.api.server} answers` : cluster,
    next: advice.find(([when]) => when)?.[1],
  };
}

export default async function status(invocation: Invocation): Promise<void> {
  const flag = `--stack ${invocation.stack}`;
  const state = await (await Pulumi.for(invocation)).state();
  const {
    nodes,
    api,
    next,
    addons = [],
  }: Report = state?.machines.length
    ? await look(state, flag)
    : {
        nodes: readBlueprint(invocation).plan.nodes.map(({ name }) => ({ name, running: false, ready: false })),
        api: "none, as the lab is not built",
        next: `${LAB} up ${flag}`,
      };
  if (invocation.json) return console.log(JSON.stringify({ healthy: !next, nodes, addons }, null, 2));
  const rows = nodes.map(({ name, running, ready }) => [
    name,
    running ? "running" : "off",
    ready ? "Ready" : "not Ready",
  ]);
  console.log(table([["NAME", "VM", "NODE"], ...rows]));
  for (const { name, message } of addons) console.log(`\n${name}: ${message}`);
  console.log(`\nAPI:  ${api}\nNext: ${next ?? `eval "$(${LAB} env ${flag})"`}`);
}
