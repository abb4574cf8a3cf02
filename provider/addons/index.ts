import type { AddonName } from "../../common/addons";
import { prover as etcd } from "./etcd/prover";
import { prover as kubesphere } from "./kubesphere/prover";
import { prover as nfs } from "./nfs";
import type { Prover } from "./prover";
import { prover as registry } from "./registry";

export const PROVERS: Record<AddonName, Prover<unknown>> = { etcd, kubesphere, nfs, registry };
