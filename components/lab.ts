import type { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { kubeconfig } from "../common/kubeconfig";
import type { Node } from "../common/node";
import type { UserLogin } from "../common/users";
import type { LabArgs } from "../package";
import { Addon, AddonSteps } from "./addon";
import { addonOutputs, addonsOf } from "./addons";
import { checkArgs, checkPassword } from "./args";
import { refuseBuiltPlugins } from "./built-plugins";
import { ClusterAdmin } from "./cluster-admin";
import { apiUrl, hostsLines } from "./distributions/summary";
import { Guest } from "./guest";
import { checkHealth, printSummary } from "./health";
import { Infrastructure } from "./infrastructure";
import { Installer } from "./installer";
import type { Machine } from "./machine";
import { applyManifests } from "./manifests";
import { originOf } from "./packs/origin";
import { readRecorded, watchLab } from "./recorded";
import { keepingSecrets } from "./secrets";
import { Users } from "./users";

/** A whole lab. package/index.d.ts describes it for users. */
export class Lab extends pulumi.ComponentResource {
  readonly apiUrl: string;
  /** These two are empty where the distribution has none. */
  readonly consoleUrl: string;
  readonly registryUrl: string;
  readonly nodes: Node[];
  readonly hostsEntries: string[];
  readonly addons: Record<string, string>;
  readonly adminUser: string;
  readonly caCertificate: pulumi.Output<string>;
  readonly adminPassword: pulumi.Output<string>;
  readonly kubeconfig: pulumi.Output<string>;
  readonly sshPrivateKey: pulumi.Output<string>;
  readonly users: pulumi.Output<Record<string, UserLogin>>;
  readonly provider: Provider;

  constructor(name: string, given: LabArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:Lab", name, {}, opts);
    const { secrets, ...args } = checkArgs(name, given);
    refuseBuiltPlugins(args);
    const { plan, distribution } = args;
    const recorded = readRecorded();
    const { transformation, deletesFollow } = watchLab(name, recorded);
    const child = { parent: this, transformations: [transformation, keepingSecrets(secrets)] };

    const { machines, keys, libvirtName, tunnel } = new Infrastructure(name, { ...args, recorded }, child);
    const [master] = machines as [Machine];
    const guests = machines.map(
      (machine) => new Guest(`${name}-${machine.node.name}`, { ...args, machine, libvirtName }, child),
    );
    const guestsReady = guests.flatMap(({ ready }) => ready);
    const { adminPassword = keys.password } = given;
    // The packer may have had any of a pack's variables as a secret.
    const secretVariables = secrets.inVariables || plan.pack !== undefined;
    const addons = addonsOf(args).map((addon) => ({
      ...addon,
      component: new Addon(`${name}-addon-${addon.name}`, { ...args, addon, machines, guestsReady, recorded }, child),
    }));
    const checked = addons.flatMap(({ component }) => component.checked);
    const installer = new Installer(
      name,
      { ...args, master, machines, guestsReady: [...guestsReady, ...checked], secretVariables, libvirtName, tunnel },
      child,
    );
    const password = pulumi.secret<string>(adminPassword).apply((text) => checkPassword(name, text));
    const admin = new ClusterAdmin(
      name,
      { ...args, master, machines, tunnel, installer, password, salt: keys.salt },
      child,
    );
    const deployed = new Map<string, AddonSteps>();
    for (const { name: addon, after, component } of addons) {
      const earlier = after.flatMap((each) => deployed.get(each)?.proof ?? []);
      deployed.set(addon, component.deploy(installer, admin.provider, earlier));
    }
    const addonSteps = [...deployed.values()];
    const cluster = { ...args, master, machines, installer };
    const health = checkHealth(name, { ...cluster, admin, deletesFollow, addons: addonSteps }, child);
    const users = new Users(name, { ...cluster, adminLogin: admin.login, libvirtName }, child);
    const proofs = addonSteps.map(({ proof }) => proof);
    // A copy's data has the passwords that Templates have generated from its pack's seed.
    const seed = plan.pack ? pulumi.secret(plan.pack.seed) : keys.salt;
    const forObjects = { provider: admin.provider, recorded, seed, projects: users.projects };
    const objects = applyManifests(
      name,
      { ...cluster, ...forObjects, guestsReady, clusterReady: [health, ...proofs] },
      child,
    );
    const lastSteps = [...proofs, ...users.steps, ...objects];
    printSummary(args, health, lastSteps);

    this.addons = addonOutputs(args);
    this.apiUrl = apiUrl(args);
    ({ consoleUrl: this.consoleUrl = "", registryUrl: this.registryUrl = "" } = distribution.access.endpoints(plan));
    this.nodes = plan.nodes;
    this.hostsEntries = hostsLines(args);
    this.adminUser = plan.adminUser;
    this.caCertificate = pulumi.unsecret(installer.api.ca);
    this.adminPassword = password;
    this.kubeconfig = admin.api.apply((api) => kubeconfig(libvirtName, plan.adminUser, api));
    this.sshPrivateKey = keys.privateKey;
    this.users = users.logins;
    this.provider = admin.provider;
    this.registerOutputs({ origin: originOf(this, args, { seed, lastSteps: [health, ...lastSteps] }) });
  }
}
