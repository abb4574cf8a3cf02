import type { AddonName, Prover } from "./addon";
import { prover as etcd } from "./etcd/prover";
import { prover as kubesphere } from "./kubesphere/prover";
import { prover as nfs } from "./nfs/prover";
import { prover as registry } from "./registry/prover";

export const PROVERS: Record<AddonName, Prover<unknown>> = { etcd, kubesphere, nfs, registry };
