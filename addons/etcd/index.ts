import type { Addon } from "../addon";
export const etcd = {} as Addon<"etcd", unknown>;
