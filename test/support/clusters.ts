import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./project";

/** A copy of test/fixtures/clusters, with the files that its inventories name. */
export function clustersFolder() {
  const folder = scratchFolder();
  cpSync(join(__dirname, "../fixtures/clusters"), folder, { recursive: true });
  mkdirSync(join(folder, "certs"));
  for (const name of ["ca.crt", "site.crt", "site.key"]) writeFileSync(join(folder, "certs", name), `hush ${name}\n`);
  return folder;
}
