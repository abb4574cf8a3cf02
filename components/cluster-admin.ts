import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { hashSync } from "bcryptjs";
import { type ApiAccess, apiAccess, kubeconfig } from "../common/kubeconfig";
import type { Tunnel } from "../common/remote";
import type { Blueprint } from "./distributions/distribution";
import { certificateScript } from "./distributions/scripts";
import { apiUrl } from "./distributions/summary";
import type { Installer } from "./installer";
import { type Machine, powerOf } from "./machine";
import { LabResource, scriptStep } from "./resources";
import { storePasswords } from "./users/passwords";

export interface ClusterAdminArgs extends Blueprint {
  master: Machine;
  machines: Machine[];
  tunnel?: Tunnel;
  installer: Installer;
  password: pulumi.Output<string>;
  salt: pulumi.Output<string>;
}

/** The admin user, the binding that is their only source of rights, and the proof that both work. */
export class ClusterAdmin extends pulumi.ComponentResource {
  readonly api: pulumi.Output<ApiAccess>;
  readonly provider: Provider;
  readonly login: pulumi.Resource;

  constructor(name: string, args: ClusterAdminArgs, opts: pulumi.ComponentResourceOptions) {
    super("okd-lab:index:ClusterAdmin", name, {}, opts);
    const { plan, distribution, master, installer, password, salt } = args;
    const { install } = installer;
    const user = plan.adminUser;
    const passwords = distribution.access.passwords(plan);

    const store =
      passwords &&
      pulumi.all([password, salt]).apply(([text, known]) => passwords.storeAdmin(user, hashSync(text, known)));
    const step = (stepName: string, on: Machine, script: pulumi.Input<string>): ReturnType<typeof scriptStep> =>
      scriptStep(stepName, { on, trigger: install.id, script, secret: true }, { parent: this });
    const admin = step(
      `${name}-admin`,
      master,
      pulumi.concat(store ?? "", certificateScript(distribution.access.caFolder, user)),
    );
    // Each master reads a password file of its own.
    const others = args.machines.filter((machine) => machine !== master && machine.node.role === "master");
    const stored = store ? others.map((other) => step(`${name}-${other.node.name}-admin`, other, store)) : [];
    if (passwords && Object.keys(passwords.inventoryUsers).length) {
      const set = { passwords, machines: args.machines, set: "inventory", hashes: passwords.inventoryUsers } as const;
      storePasswords(`${name}-inventory-users`, set, {
        parent: this,
        dependsOn: [admin, ...stored],
        deletedWith: install,
      });
    }
    this.api = admin.stdout.apply((printed) => apiAccess(apiUrl(args), printed, args.tunnel));

    const provider = new Provider(
      `${name}-kubernetes`,
      // Kubernetes 1.11 has no server-side apply, and a variable in the environment could turn it on.
      { kubeconfig: installer.api.apply((api) => kubeconfig(name, "okd-lab", api)), enableServerSideApply: false },
      { parent: this, dependsOn: [installer.controlPlane] },
    );
    const binding = new LabResource(
      "AdminBinding",
      `${name}-cluster-admin`,
      { install: install.id, api: installer.api, user, power: powerOf([master]) },
      {
        parent: this,
        dependsOn: [admin, provider, installer.controlPlane],
        deletedWith: install,
        // Version 0.1.0 has made it through the Kubernetes provider. An engine that takes this for a replacement must
        // delete first, since both have one name in the cluster.
        aliases: [{ type: "kubernetes:rbac.authorization.k8s.io/v1:ClusterRoleBinding" }],
        deleteBeforeReplace: true,
      },
    );

    this.login = new LabResource(
      "Login",
      `${name}-login`,
      {
        install: install.id,
        api: this.api,
        user,
        login: passwords && pulumi.output({ path: passwords.loginPath, password }),
      },
      { parent: this, dependsOn: [binding, ...stored, ...installer.memberships] },
    );
    this.provider = provider;
    this.registerOutputs();
  }
}
