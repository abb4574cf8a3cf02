const MIB_PER_UNIT: Record<string, number> = { m: 1, g: 1024, t: 1024 * 1024 };

/** Sizes are binary whatever the spelling. Gives undefined for a bare number or anything else without a unit. */
export function parseMiB(text: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?)\s*([mgt])i?b?$/.exec(text.trim().toLowerCase()) ?? [];
  const factor = MIB_PER_UNIT[unit];
  return factor && Math.ceil(Number(amount) * factor);
}

export function formatMiB(mib: number): string {
  return mib % 1024 === 0 ? `${mib / 1024}GiB` : `${mib}MiB`;
}
