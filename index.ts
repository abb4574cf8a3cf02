import { Lab } from "./components/lab";
import { stackConfig } from "./components/stack-config";

export const {
  apiUrl,
  consoleUrl,
  registryUrl,
  caCertificate,
  nodes,
  hostsEntries,
  adminUser,
  adminPassword,
  kubeconfig,
  sshPrivateKey,
} = new Lab("lab", stackConfig());
