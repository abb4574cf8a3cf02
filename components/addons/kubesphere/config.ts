import { stringify } from "yaml";
import { CONSOLE_PORT } from "../../../common/addons/kubesphere";

/** NFS enforces no size, and a claim this small fits any volume of the pool. */
const VOLUME = "1Gi";

/**
 * The installer has kubectl print the ConfigMap's data and drops each line with a square bracket. The first and the
 * last line share one with kubectl's own, so they must hold nothing. A top-level boolean or number crashes it, and an
 * empty `local_registry` spoils every image's name.
 */
export function installerConfig(registry: string | undefined): string {
  const off = { enabled: false };
  const config = {
    ...(registry && { local_registry: new URL(registry).host }),
    persistence: { storageClass: "nfs" },
    etcd: { monitoring: false, endpointIps: "127.0.0.1", port: 2379, tlsEnable: true },
    common: {
      mysqlVolumeSize: VOLUME,
      minioVolumeSize: VOLUME,
      etcdVolumeSize: VOLUME,
      openldapVolumeSize: VOLUME,
      // The installer's own spelling.
      redisVolumSize: VOLUME,
    },
    console: { enableMultiLogin: false, port: CONSOLE_PORT },
    monitoring: { prometheusReplicas: 1, prometheusMemoryRequest: "400Mi", prometheusVolumeSize: VOLUME, grafana: off },
    // A template of the core names the prefix.
    logging: { ...off, elkPrefix: "logstash" },
    metrics_server: off,
    openpitrix: off,
    devops: off,
    servicemesh: off,
    notification: off,
    alerting: off,
  };
  // Its parser reads YAML 1.1, where more bare words are booleans or numbers.
  return `---\n${stringify(config, { aliasDuplicateObjects: false, defaultKeyType: "PLAIN", defaultStringType: "QUOTE_DOUBLE" })}`;
}
