import type { Addon } from "../addon";
export const nfs = {} as Addon<"nfs", unknown>;
