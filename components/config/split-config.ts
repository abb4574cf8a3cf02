import type { RawConfig } from "./schema";
import { ownConfig } from "./stack-file";

/** A stack's config in two parts: our keys without their prefix, and all others. */
export function splitConfig(config: Record<string, unknown>, project: string): { own: RawConfig; others: RawConfig } {
  const isOwn = (key: string): boolean => Object.keys(ownConfig({ [key]: true }, project).raw).length > 0;
  const others = Object.fromEntries(Object.entries(config).filter(([key]) => !isOwn(key)));
  return { own: ownConfig(config, project).raw, others };
}
