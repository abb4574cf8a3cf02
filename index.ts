import { stackConfig } from "./components/args";
import { Lab } from "./components/lab";
import { asStackOutputs } from "./components/secrets";

const config = stackConfig();
const lab = new Lab("lab", config);

export const { apiUrl, consoleUrl, registryUrl, nodes, hostsEntries, addons, adminUser } = asStackOutputs(lab, config);
export const { caCertificate, adminPassword, kubeconfig, sshPrivateKey, users } = lab;
