/** Names that KubeSphere's installer fixes. */
export const SYSTEM = "kubesphere-system";
export const MONITORING = "kubesphere-monitoring-system";
export const INSTALLER = "ks-installer";
export const INSTALLER_APP = "ks-install";
export const CONSOLE_PORT = 30880;
/** The one Helm release of a minimal install with one master. */
export const RELEASE = "ks-openldap";
/** Where the installer's client looks for Tiller, and where Tiller keeps its records. */
export const TILLER_NAMESPACE = "kube-system";

export interface KubeSphereFacts {
  /** The installer's, which also has a Helm client. */
  image: string;
  attempts: number;
  console: string;
  /** How long one step may take. */
  patienceSeconds: number;
}
