/** The limits of an inventory. They are far above what real clusters have, and keep a wrong file from taking minutes. */
import { UsageError } from "../../../common/errors";

export const MOST_HOSTS = 5000;
/** For all of its files together. */
export const MOST_MIB = 64;
/** For one host's variables, with every YAML alias written out. */
export const MOST_MIB_OF_A_HOST = 4;
/** For groups in groups, values in values, and folders in folders. */
export const MOST_DEPTH = 50;
/** An entry is one variable of a host or a group, or one place in a group. */
export const MOST_ENTRIES = 5_000_000;
/** For all the keys that `<<` copies in one YAML file. */
export const MOST_MERGED_KEYS = 1_000_000;

export const MIB = 2 ** 20;

export function tooManyHosts(place: string): UsageError {
  return new UsageError(
    `${place} takes the inventory over the limit of ${MOST_HOSTS.toLocaleString("en")} hosts. ` +
      "Check its host ranges, or import a copy with fewer hosts.",
  );
}
