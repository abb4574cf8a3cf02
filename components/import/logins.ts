/** The identity providers, and the certificates that the cluster shows. */
import { isMap } from "../../common/leaves";
import { isTrue } from "../distributions/inventory";
import { CA_OF_PROVIDER } from "../distributions/okd/named-files";
import { type Draft, mapsIn, PROVIDERS, take } from "./draft";
import { PUBLIC_CAS } from "./files";
import type { HostValues } from "./host-values";
import type { Variables } from "./inventory/model";

const FILE_LOOKUP = /^\{\{ *lookup\( *['"]file['"] *, *(inventory_dir *[+~] *)?['"]([^'"]+)['"] *\) *\}\}$/;

const LOCAL_KINDS = /^(HTPasswd|AllowAll|DenyAll)/;

/** The providers that need a CA and have none, each with the variable that would name its file. */
function withoutCa(shared: Variables): [provider: Variables, variable: string][] {
  return mapsIn(shared[PROVIDERS]).flatMap((provider): [Variables, string][] => {
    // 3.11 takes the CA from a variable, and no longer from the provider's own `ca`.
    const name = CA_OF_PROVIDER[String(provider.kind)];
    const hasNoNeed = !name || shared[name] || shared[`${name}_file`] || isTrue(provider.insecure);
    return hasNoNeed ? [] : [[provider, `${name}_file`]];
  });
}

/** Puts each CA's path where 3.11 looks for it, so that the file is carried like any other. */
export function nameCaFiles({ shared, notes }: Draft): void {
  for (const name of Object.keys(shared).filter((each) =>
    /^openshift_master_(ldap|openid|request_header)_ca$/.test(each),
  )) {
    const [, inFolder, path] = FILE_LOOKUP.exec(String(shared[name])) ?? [];
    if (!path) continue;
    take(shared, name);
    shared[`${name}_file`] = inFolder ? `.${path}` : path;
    notes.changed(name, `${name}_file names the same file, without a lookup.`);
  }
  for (const [provider, variable] of withoutCa(shared)) {
    const field = ["ca", "clientCA", "client_ca"].find((each) => provider[each]);
    if (!field) continue;
    shared[variable] = take(provider, field);
    notes.changed(`${PROVIDERS}.${provider.name}.${field}`, `3.11 takes this file from ${variable}.`);
  }
}

/** Completes the providers that are left, and says what logins will be like. */
export function finishLogins({ shared, notes }: Draft, master: HostValues): void {
  for (const [, variable] of withoutCa(shared)) {
    // This CA decides who may claim to be any user. Without it, plan refuses the provider.
    if (variable.includes("request_header")) continue;
    shared[variable] = PUBLIC_CAS;
    const reason = `3.11 needs a CA for it, so ${variable} names the public ones. Name your own there if it has another.`;
    notes.changed(PROVIDERS, reason);
  }
  const providers = mapsIn(shared[PROVIDERS]);
  for (const { name } of providers.filter(({ kind }) => !LOCAL_KINDS.test(String(kind)))) {
    const reason =
      "It is kept, so the lab contacts this server of the site at logins. Remove it to keep the lab apart.";
    notes.changed(`${PROVIDERS}.${name}`, reason);
  }
  if (!(PROVIDERS in shared)) {
    const name = PROVIDERS in master.host.variables ? "logins" : PROVIDERS;
    notes.changed(name, "With no provider from the inventory, the lab uses htpasswd and has a password for its admin.");
  }
  for (const name of ["openshift_hosted_router_certificate", "openshift_master_named_certificates"]) {
    if (!(name in shared)) continue;
    notes.changed(name, "The certificate is installed, but it is for production's names, which the lab does not use.");
  }
  const named = mapsIn(shared.openshift_master_named_certificates);
  const omit = "openshift_named_certificate_omit_cafile";
  if (named.length && !named.some(({ cafile }) => cafile) && !isTrue(shared[omit])) {
    shared[omit] = true;
    notes.changed(omit, "It is now true, since 3.11 otherwise refuses named certificates without a cafile.");
  }
}

/** Another name for the lab's admin, where one of the inventory's users may be called admin. */
export function adminUserFor({ shared, notes }: Draft): string | undefined {
  const { openshift_master_htpasswd_users: users, openshift_master_htpasswd_file: file } = shared;
  if (!file && !(isMap(users) && "admin" in users)) return undefined;
  notes.changed("adminUser", "The lab's own admin is lab-admin, so that your users keep their names and passwords.");
  return "lab-admin";
}
