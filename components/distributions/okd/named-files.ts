/** The variables that name a file. Ansible runs on the first master, so the installer looks for each one there. */
import type { Problem } from "../../../common/errors";
import { isMap } from "../../../common/leaves";
import type { Plan } from "../../config/plan";
import { INSTALLER_FOLDER, PROXY_CA_FILE } from "../distribution";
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

/** The installer takes the content of these too, in the variable without `_file`. */
const INLINE = /^(openshift_master_(?:ldap|openid|github|request_header)_ca)_file$/;

/** The installer points these providers at a CA file, and writes that file only if it is given the CA. */
const CA_OF_PROVIDER: Record<string, string> = {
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

function providersOf(plan: Plan): [key: string, provider: Record<string, unknown>][] {
  const name = "openshift_master_identity_providers";
  const list = plan.install.variables[name];
  if (!Array.isArray(list)) return [];
  return list.map((provider, index) => [`${name}.${index}`, isMap(provider) ? provider : {}]);
}

function namedFiles(plan: Plan): NamedFile[] {
  const given = plan.install.variables;
  const named = Object.entries(given).flatMap(([name, value]) => {
    if (PATHS.some((pattern) => pattern.test(name))) return pathsIn(value, name, true);
    return HOLDERS.test(name) ? pathsIn(value, name, false) : [];
  });
  for (const [key, provider] of providersOf(plan)) {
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
  return namedFiles(plan)
    .filter(([, path]) => !masterHas(plan, path))
    .map(([key, path]) => {
      if (path.startsWith(`${INSTALLER_FOLDER}/`)) {
        const advice = "Name that folder in sources.installer.";
        return variableProblem(key, `names a file in your own copy of the installer. ${advice}`);
      }
      const inline = INLINE.exec(key)?.[1];
      const advice = inline
        ? `Put the file's text in ${inline} instead.`
        : `Remove it, or put the file in a copy of the installer (sources.installer), and name it under ${INSTALLER_FOLDER}.`;
      return variableProblem(key, `names a file that is read on the master, where the lab does not copy it. ${advice}`);
    });
}

export function providerProblems(plan: Plan): Problem[] {
  const given = plan.install.variables;
  return providersOf(plan).flatMap(([key, provider]) => {
    const kind = String(provider.kind);
    const file = ["file", "fileName", "file_name", "filename"].find((field) => field in provider);
    if (kind === "HTPasswdPasswordIdentityProvider" && file && !isTrue(given.openshift_master_manage_htpasswd)) {
      return [variableProblem(`${key}.${file}`, "is refused by the installer, which has one fixed file. Remove it.")];
    }
    const ca = CA_OF_PROVIDER[kind];
    if (!ca || given[ca] || given[`${ca}_file`] || isTrue(provider.insecure)) return [];
    return [variableProblem(key, `needs its server's CA, or the master does not start. Put its PEM text in ${ca}.`)];
  });
}
