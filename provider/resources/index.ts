import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { checkForRebuild } from "../rebuild-check";
import { claim } from "./claim";
import { cloudInitDisk } from "./cloud-init-disk";
import { command } from "./command";
import { controlPlane } from "./control-plane";
import { coreServices } from "./core-services";
import { credentials } from "./credentials";
import { domain } from "./domain";
import { login } from "./login";
import { membership } from "./membership";
import { network } from "./network";
import { playbook } from "./playbook";
import { pool } from "./pool";
import { preflight } from "./preflight";
import { preload } from "./preload";
import { layer } from "./prepared-image";
import { proof } from "./proof";
import { script } from "./script";
import { upload } from "./upload";
import { volume } from "./volume";

export const handlers: { [Type in keyof Inputs as `okd-lab:index:${Type}`]: Handler<Inputs[Type]> } = {
  "okd-lab:index:Claim": claim,
  "okd-lab:index:CloudInitDisk": cloudInitDisk,
  "okd-lab:index:Command": command,
  "okd-lab:index:ControlPlane": controlPlane,
  "okd-lab:index:CoreServices": coreServices,
  "okd-lab:index:Credentials": credentials,
  "okd-lab:index:Domain": domain,
  "okd-lab:index:Layer": layer,
  "okd-lab:index:Login": login,
  "okd-lab:index:Membership": membership,
  "okd-lab:index:Network": network,
  "okd-lab:index:Playbook": playbook,
  "okd-lab:index:Pool": pool,
  "okd-lab:index:Preflight": { ...preflight, checkNew: checkForRebuild },
  "okd-lab:index:Preload": preload,
  "okd-lab:index:Proof": proof,
  "okd-lab:index:Script": script,
  "okd-lab:index:Upload": upload,
  "okd-lab:index:Volume": volume,
};
