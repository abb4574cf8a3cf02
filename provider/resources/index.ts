import type { Inputs } from "../../common/resources";
import type { Handler } from "../handler";
import { adminBinding } from "./admin-binding";
import { baseImage } from "./base-image";
import { claim } from "./claim";
import { cloudInitDisk } from "./cloud-init-disk";
import { controlPlane } from "./control-plane";
import { credentials } from "./credentials";
import { domain } from "./domain";
import { health } from "./health";
import { login } from "./login";
import { membership } from "./membership";
import { network } from "./network";
import { objectClaim } from "./object-claim";
import { playbook } from "./playbook";
import { pool } from "./pool";
import { power } from "./power";
import { preflight } from "./preflight";
import { preload } from "./preload";
import { preparedImage } from "./prepared-image";
import { proof } from "./proof";
import { script } from "./script";
import { upload } from "./upload";
import { volume } from "./volume";

export const handlers: { [Type in keyof Inputs as `okd-lab:index:${Type}`]: Handler<Inputs[Type]> } = {
  "okd-lab:index:AdminBinding": adminBinding,
  "okd-lab:index:BaseImage": baseImage,
  "okd-lab:index:Claim": claim,
  "okd-lab:index:CloudInitDisk": cloudInitDisk,
  "okd-lab:index:ControlPlane": controlPlane,
  "okd-lab:index:Credentials": credentials,
  "okd-lab:index:Domain": domain,
  "okd-lab:index:Health": health,
  "okd-lab:index:Login": login,
  "okd-lab:index:Membership": membership,
  "okd-lab:index:Network": network,
  "okd-lab:index:ObjectClaim": objectClaim,
  "okd-lab:index:Playbook": playbook,
  "okd-lab:index:Pool": pool,
  "okd-lab:index:Power": power,
  "okd-lab:index:Preflight": preflight,
  "okd-lab:index:Preload": preload,
  "okd-lab:index:PreparedImage": preparedImage,
  "okd-lab:index:Proof": proof,
  "okd-lab:index:Script": script,
  "okd-lab:index:Upload": upload,
  "okd-lab:index:Volume": volume,
};

/** The same handlers for a comparison of inputs alone, which must look at no hypervisor and no cluster. */
export const offlineHandlers = Object.fromEntries(
  Object.entries(handlers).map(([type, handler]) => [type, { ...handler, inspect: undefined }]),
);
