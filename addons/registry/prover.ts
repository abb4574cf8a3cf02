import type { Prover } from "../addon";
export const prover = {} as Prover<unknown>;
