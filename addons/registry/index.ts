import type { Addon } from "../addon";
export const registry = {} as Addon<"registry", unknown>;
