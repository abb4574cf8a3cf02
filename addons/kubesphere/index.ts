import type { Addon } from "../addon";
export const kubesphere = {} as Addon<"kubesphere", unknown>;
