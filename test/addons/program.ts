/** The add-ons and the manifests of a real stack, on the API server of cluster.ts. ADDONS may name some of them, with commas. */
import { Provider } from "@pulumi/kubernetes/provider";
import { secret } from "@pulumi/pulumi";
import { type ApiAccess, kubeconfig } from "../../common/kubeconfig";
import { addonObjects } from "../../components/addon-objects";
import { addonsOf } from "../../components/addons";
import { checkArgs, stackConfig } from "../../components/args";
import { manifestsOf } from "../../components/manifests/planned";
import { manifestObjects } from "../../components/manifests/resources";
import { readRecorded } from "../../components/recorded";

const api = JSON.parse(process.env.API_ACCESS ?? "") as ApiAccess;
const provider = new Provider("lab", { kubeconfig: kubeconfig("lab", "admin", api), enableServerSideApply: false });

// As in a copy whose pack has the objects with these fingerprints.
const packed = JSON.parse(process.env.PACKED ?? "{}");

const lab = checkArgs("lab", stackConfig());

for (const addon of addonsOf(lab)) {
  if (process.env.ADDONS?.split(",").includes(addon.name) === false) continue;
  addonObjects(
    `lab-${addon.name}`,
    addon,
    { provider, api, proxy: undefined, packed, recorded: readRecorded() },
    { dependsOn: [] },
  );
}

const { manifests } = manifestsOf(lab);
if (manifests.length) {
  const cluster = {
    provider,
    api,
    install: "",
    recorded: readRecorded(),
    seed: secret("seed"),
    projects: new Map(),
    packed,
  };
  manifestObjects("lab", manifests, cluster, { dependsOn: [] });
}
