/** All the pools of a hypervisor, whoever they belong to. */
import { resolve } from "node:path";
import { listNames, lookUp } from "./virsh";
import { texts } from "./xml";

interface PoolFolder {
  name: string;
  path: string;
}

/** The running pools, or with `--all` the stopped ones too. */
export async function poolFolders(uri: string, ...flags: "--all"[]): Promise<PoolFolder[]> {
  const folderOf = async (name: string): Promise<PoolFolder[]> => {
    const xml = (await lookUp(uri, "pool-dumpxml", "--pool", name)) ?? "";
    return texts(xml, "pool/target/path").map((path) => ({ name, path: resolve(path) }));
  };
  return (await Promise.all((await listNames(uri, "pool-list", ...flags)).map(folderOf))).flat();
}

/** The pool at the path, or the closest one above it. */
export function nearestPool(pools: PoolFolder[], path: string): PoolFolder | undefined {
  const above = pools.filter((pool) => pool.path === "/" || `${resolve(path)}/`.startsWith(`${pool.path}/`));
  return above.sort((a, b) => b.path.length - a.path.length)[0];
}
