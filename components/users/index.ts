import * as pulumi from "@pulumi/pulumi";
import { type UserLogin, userLogins, type UserSecrets } from "../../common/users";
import type { Blueprint } from "../distributions/distribution";
import type { Installer } from "../installer";
import { type Machine, powerOf } from "../machine";
import { LabResource } from "../resources";
import { storePasswords } from "./passwords";
import { usersOf } from "./planned";

export interface UsersArgs extends Blueprint {
  master: Machine;
  machines: Machine[];
  installer: Installer;
  /** The step that has stored the admin's password, or one after it. */
  adminLogin: pulumi.Resource;
  libvirtName: string;
}

type Logins = pulumi.CustomResource & { generated: pulumi.Output<Record<string, UserSecrets>> };

/** The logins beside the admin's, and their projects. A lab without such users has no resource here. */
export class Users {
  readonly logins: pulumi.Output<Record<string, UserLogin>> = pulumi.secret<Record<string, UserLogin>>({});
  /** By the project's name. */
  readonly projects = new Map<string, pulumi.Resource>();
  readonly steps: pulumi.CustomResource[] = [];

  constructor(name: string, args: UsersArgs, opts: pulumi.ComponentResourceOptions) {
    const { plan, distribution, master, machines, installer, adminLogin, libvirtName } = args;
    const users = usersOf(plan);
    if (!users.length) return;
    const passwords = distribution.access.passwords(plan);
    const parent = new pulumi.ComponentResource("okd-lab:index:Users", name, {}, opts);
    const options = { parent, dependsOn: [installer.controlPlane], deletedWith: installer.install };
    const cluster = { install: installer.install.id, api: installer.api, power: powerOf([master]) };
    const wanted = { users, hasPasswords: passwords !== undefined };

    // One resource generates for all users, since a step for each would dial the master for each.
    const inputs = { ...cluster, ...wanted, master: master.connection, caFolder: distribution.access.caFolder };
    const logins = new LabResource("Logins", `${name}-logins`, inputs, options, ["generated"]) as Logins;
    this.logins = pulumi
      .all([installer.api, logins.generated])
      .apply(([api, generated]) => userLogins(libvirtName, { api, ...wanted }, generated));
    this.steps.push(logins);

    if (passwords) {
      const hashes = logins.generated.apply((all) =>
        Object.fromEntries(Object.entries(all).map(([user, { hash }]) => [user, hash])),
      );
      const set = { passwords, machines, set: "users", hashes } as const;
      this.steps.push(storePasswords(`${name}-passwords`, set, { ...options, dependsOn: [adminLogin] }));
    }

    for (const { name: user, project } of users) {
      if (!project) continue;
      const holds = { losses: [`the project ${project} is deleted, with all that is in it`] };
      const own = { ...cluster, name: project, user, holds };
      const resource = new LabResource("Project", `${name}-project-${project}`, own, options);
      this.projects.set(project, resource);
      this.steps.push(resource);
    }
  }
}
