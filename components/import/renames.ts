/** The variables of older installers, under their names in 3.11. See the installer's sanity_checks.py. */
import { basename } from "node:path";
import { isMap } from "../../common/leaves";
import { isTrue } from "../distributions/inventory";
import { type Draft, mapsIn, PROVIDERS, scopesOf, take } from "./draft";

/** The first pattern that matches counts. */
const RENAMES: [old: RegExp, now: string][] = [
  [/^openshift_hosted_(logging|metrics)_deploy$/, "openshift_$1_install_$1"],
  [/^openshift_hosted_prometheus_deploy$/, "openshift_cluster_monitoring_operator_install"],
  [/^openshift_hosted_metrics_public_url$/, "openshift_metrics_hawkular_hostname"],
  [/^openshift_hosted_logging_enable_ops_cluster$/, "openshift_logging_use_ops"],
  [/^(?:openshift_hosted_)?logging_(ops_)?hostname$/, "openshift_logging_kibana_$1hostname"],
  [/^openshift_hosted_logging_(journal_\w+)$/, "openshift_logging_fluentd_$1"],
  [/^openshift_hosted_logging_fluentd_nodeselector_label$/, "openshift_logging_fluentd_nodeselector"],
  [/^openshift_hosted_logging_elasticsearch_(ops_)?instance_ram$/, "openshift_logging_es_$1memory_limit"],
  [/^openshift_hosted_logging_elasticsearch_/, "openshift_logging_es_"],
  [/^openshift_hosted_(logging|metrics)_deployer_/, "openshift_$1_image_"],
  [/^openshift_hosted_(logging|loggingops|metrics)_/, "openshift_$1_"],
];

const OLD_MONITORING = "openshift_hosted_prometheus_deploy";

export function newName(name: string): string {
  const rename = RENAMES.find(([old]) => old.test(name));
  return rename ? name.replace(...rename) : name;
}

/** The old variables held a URL where 3.11 wants a host name, and `a=b` where it wants a map. */
function newValue(name: string, value: unknown): unknown {
  if (typeof value !== "string") return value;
  if (name.endsWith("_hostname")) return URL.parse(value)?.hostname || value;
  if (!name.endsWith("_nodeselector") || !value.includes("=")) return value;
  return Object.fromEntries(value.split(",").map((label) => label.trim().split("=")));
}

export function rename(draft: Draft): void {
  const { notes, shared } = draft;
  if (OLD_MONITORING in shared && !isTrue(shared[OLD_MONITORING])) {
    take(shared, OLD_MONITORING);
    notes.dropped(OLD_MONITORING, "3.11 ignores it when it is off, and has a switch of its own for monitoring.");
  }
  for (const scope of scopesOf(draft)) {
    for (const old of Object.keys(scope).filter((name) => newName(name) !== name)) {
      const [name, value] = [newName(old), take(scope, old)];
      if (name in scope) {
        notes.dropped(old, `3.11 calls it ${name}, which is set too.`);
      } else {
        scope[name] = newValue(name, value);
        notes.changed(old, `3.11 calls it ${name}.`);
      }
    }
  }
  const audit = shared.openshift_master_audit_config;
  if (isMap(audit) && /^\/(?!var\/(log|lib)\/origin|etc\/origin\/master\/)/.test(String(audit.auditFilePath))) {
    audit.auditFilePath = `/var/log/origin/${basename(String(audit.auditFilePath))}`;
    notes.changed("openshift_master_audit_config.auditFilePath", "3.11's API server keeps it in /var/log/origin.");
  }
  for (const provider of mapsIn(shared[PROVIDERS]).filter(({ kind }) => kind === "HTPasswdPasswordIdentityProvider")) {
    for (const field of ["file", "fileName", "file_name", "filename"].filter((each) => each in provider)) {
      take(provider, field);
      notes.dropped(`${PROVIDERS}.${provider.name}.${field}`, "3.11 keeps its users in /etc/origin/master/htpasswd.");
    }
  }
}
