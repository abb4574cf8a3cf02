/** A small inventory with users and a certificate, brought in by `lab import`. */
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { certificateFolder } from "../support/certificates";
import type { Project } from "../support/project";

/** Each user's password, and the flag with which `htpasswd` hashes it. */
export const USERS = { ann: ["ann's word", "-m"], bob: ["bob's word", "-B"], cy: ["cy's word", "-s"] };

/** Makes the project's stack file anew from the inventory. Gives the inventory's folder, and that file's `install`. */
export async function importInventory(project: Project) {
  const folder = certificateFolder("login.corp.test");
  const hashes: Record<string, string> = {};
  for (const [user, [input, kind]] of Object.entries(USERS)) {
    const { stdout } = await project.attempt("htpasswd", ["-ni", kind, user], { input });
    hashes[user] = stdout.trim().split(":")[1];
  }
  const inventory = `
[OSEv3:children]
masters
etcd
nodes

[OSEv3:vars]
ansible_ssh_user=root
openshift_deployment_type=origin
openshift_master_identity_providers=[{'name': 'file', 'login': 'true', 'challenge': 'true', 'kind': 'HTPasswdPasswordIdentityProvider'}]
openshift_master_htpasswd_users=${JSON.stringify(hashes)}
openshift_master_named_certificates=[{"certfile": "{{ inventory_dir }}/certs/site.crt", "keyfile": "{{ inventory_dir }}/certs/site.key", "cafile": "{{ inventory_dir }}/certs/site.crt"}]
openshift_cluster_monitoring_operator_install=false
openshift_enable_service_catalog=false

[masters]
master01.corp.test

[etcd]
master01.corp.test

[nodes]
master01.corp.test openshift_node_group_name=node-config-all-in-one
`;
  writeFileSync(join(folder, "hosts"), inventory);
  rmSync(project.stackFile);
  await project.lab("import", join(folder, "hosts"));
  const { config } = parse(readFileSync(project.stackFile, "utf8"));
  return { folder, install: config["okd-lab:install"] };
}
