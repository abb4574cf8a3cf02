/** The add-ons of a real stack, on the API server of cluster.ts. ADDONS may name some of them, with commas. */
import { Provider } from "@pulumi/kubernetes/provider";
import { type ApiAccess, kubeconfig } from "../../common/kubeconfig";
import { addonObjects } from "../../components/addon-objects";
import { addonsOf } from "../../components/addons";
import { checkArgs, stackConfig } from "../../components/args";
import { readRecorded } from "../../components/recorded";

const api = JSON.parse(process.env.API_ACCESS ?? "") as ApiAccess;
const provider = new Provider("lab", { kubeconfig: kubeconfig("lab", "admin", api), enableServerSideApply: false });

for (const addon of addonsOf(checkArgs("lab", stackConfig()))) {
  if (process.env.ADDONS?.split(",").includes(addon.name) === false) continue;
  addonObjects(
    `lab-${addon.name}`,
    addon,
    { provider, api, proxy: undefined, recorded: readRecorded() },
    { dependsOn: [] },
  );
}
