import { stackConfig } from "./components/args";
import { Lab } from "./components/lab";

export const {
  apiUrl,
  consoleUrl,
  registryUrl,
  caCertificate,
  nodes,
  hostsEntries,
  addons,
  adminUser,
  adminPassword,
  kubeconfig,
  sshPrivateKey,
} = new Lab("lab", stackConfig());
