/** The variables that name a file. Ansible runs on the first master, so the installer looks for each one there. */
import type { Problem } from "../../../common/errors";
import { isMap } from "../../../common/leaves";
import { isPlaceholder } from "../../config/encrypted";
import { installFilesOf } from "../../config/install-files";
import type { Plan } from "../../config/plan";
import { INSTALLER_FOLDER, PROXY_CA_FILE } from "../distribution";
import { fileNameIn, isTemplated } from "../expressions";
import { isTrue, variableProblem } from "../inventory";

/** Every string in these is a path. */
const PATHS = [
  /^openshift_master_((ldap|openid|github|request_header)_ca_file|htpasswd_file|audit_policyfile|oauth_templates?)$/,
  /^openshift_(additional_ca|example_remote_imagestream|node_problem_detector_daemonset_template_file)$/,
  /^openshift_(console|metrics_hawkular|logging_kibana(_ops)?)_(cert|key|ca)$/,
  /^openshift_logging_es(_ops)?_(cert|key|ca_ext)$/,
  /^openshift_hosted_registry_storage_(gcs_keyfile|s3_cloudfront_privatekeyfile)$/,
  /^openshift_cloudprovider_(aws_ca_bundle|openstack_(conf|ca)_file)$/,
  /^openshift_(master|node)_upgrade_(\w+_)?hook$/,
  /^(calico_etcd_(ca_cert|cert|key)_file|contiv_api_proxy_(cert|key)|kuryr_openstack_ca|vsd_user_(cert|key)_file)$/,
  /^nsx_api_(cert|private_key)_file$/,
];

/** These have paths under the keys below, at any depth. */
const HOLDERS =
  /^openshift_(master_(named_certificates|ca_certificate)|hosted_(routers|router_certificate|registry_routecertificates))$/;
const PATH_KEYS = /^(certfile|keyfile|cafile)$/;

/** The installer points these providers at a CA file, and writes that file only if it is given the CA. */
export const CA_OF_PROVIDER: Record<string, string> = {
  LDAPPasswordIdentityProvider: "openshift_master_ldap_ca",
  OpenIDIdentityProvider: "openshift_master_openid_ca",
  RequestHeaderIdentityProvider: "openshift_master_request_header_ca",
};

type NamedFile = [key: string, path: string];

function pathsIn(value: unknown, key: string, isPath: boolean): NamedFile[] {
  if (typeof value === "string") return isPath && value ? [[key, value]] : [];
  if (typeof value !== "object" || !value) return [];
  return Object.entries(value).flatMap(([name, child]) =>
    pathsIn(child, `${key}.${name}`, isPath || PATH_KEYS.test(name)),
  );
}

function providersOf(variables: Record<string, unknown>): [key: string, provider: Record<string, unknown>][] {
  const name = "openshift_master_identity_providers";
  const list = variables[name];
  if (!Array.isArray(list)) return [];
  return list.map((provider, index) => [`${name}.${index}`, isMap(provider) ? provider : {}]);
}

/** The files that Ansible reads. Each key is dotted, and starts with the variable's name. */
export function namedFiles(variables: Record<string, unknown>): NamedFile[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    const isPath = PATHS.some((pattern) => pattern.test(name));
    return isPath || HOLDERS.test(name) ? pathsIn(value, name, isPath) : [];
  });
}

function variableOf(key: string): string {
  return key.split(".")[0] ?? "";
}

/** The files of `install.files` that the lab's variables name, each with the key that names it. */
export function carriedFiles(plan: Plan): { key: string; content: Buffer }[] {
  const { files } = installFilesOf(plan);
  return namedFiles(plan.install.variables).flatMap(([key, path]) => {
    const content = files.get(fileNameIn(plan, variableOf(key), path) ?? "");
    return content ? [{ key, content }] : [];
  });
}

/** The files that the API server reads, in its container on every master. The installer only passes their paths on. */
export function apiServerFiles(given: Record<string, unknown>): NamedFile[] {
  const named: NamedFile[] = [];
  for (const [key, provider] of providersOf(given)) {
    if (!/^(BasicAuth|Keystone)/.test(String(provider.kind))) continue;
    for (const field of ["ca", "certFile", "cert_file", "keyFile", "key_file"]) {
      named.push(...pathsIn(provider[field], `${key}.${field}`, true));
    }
  }
  const audit = given.openshift_master_audit_config;
  // With openshift_master_audit_policyfile, the installer copies that file to this path.
  if (isMap(audit) && !given.openshift_master_audit_policyfile) {
    named.push(...pathsIn(audit.policyFile, "openshift_master_audit_config.policyFile", true));
  }
  return named;
}

function masterHas(plan: Plan, path: string): boolean {
  if (path.startsWith(`${INSTALLER_FOLDER}/`)) return Boolean(plan.sources.installer);
  if (path === PROXY_CA_FILE) return Boolean(plan.proxy.caFile);
  return /^\/etc\/(pki\/(tls\/certs\/ca-bundle\.crt|ca-trust\/extracted\/.*)|origin\/master\/ca\.crt)$/.test(path);
}

/** The files that the lab does not put on the master. Only a guest image of the user's own could have them. */
export function missingFiles(plan: Plan): Problem[] {
  const missing = (named: NamedFile[], message: (path: string) => string): Problem[] =>
    named
      .filter(([, path]) => !masterHas(plan, path) && !isPlaceholder(path))
      .map(([key, path]) => variableProblem(key, message(path)));
  const forAnsible = (path: string): string =>
    path.startsWith(`${INSTALLER_FOLDER}/`)
      ? "names a file in your own copy of the installer. Name that folder in sources.installer."
      : "names a file that the master lacks. Add it to install.files, and set this variable in install.expressions, " +
        'with "{{ inventory_dir }}/NAME" as the path.';
  const forApiServer = (): string =>
    "names a file that the API server reads on each master, where the installer does not copy it. Remove it. " +
    "For an audit policy, set openshift_master_audit_policyfile too.";
  // Another check holds a path in the inventory's folder to install.files.
  const elsewhere = namedFiles(plan.install.variables).filter(
    ([key, path]) => !isTemplated(plan, variableOf(key), path) && fileNameIn(plan, variableOf(key), path) === undefined,
  );
  return [...missing(elsewhere, forAnsible), ...missing(apiServerFiles(plan.install.variables), forApiServer)];
}

export function providerProblems(plan: Plan): Problem[] {
  const given = plan.install.variables;
  return providersOf(given).flatMap(([key, provider]) => {
    const kind = String(provider.kind);
    const file = ["file", "fileName", "file_name", "filename"].find((field) => field in provider);
    if (kind === "HTPasswdPasswordIdentityProvider" && file && !isTrue(given.openshift_master_manage_htpasswd)) {
      return [variableProblem(`${key}.${file}`, "is refused by the installer, which has one fixed file. Remove it.")];
    }
    const ca = CA_OF_PROVIDER[kind];
    if (!ca || given[ca] || given[`${ca}_file`] || isTrue(provider.insecure)) return [];
    return [
      variableProblem(
        key,
        `needs its server's CA, or the master does not start. Put its PEM text in ${ca}, or name its file in ${ca}_file.`,
      ),
    ];
  });
}
