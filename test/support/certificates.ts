import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "./project";

/** Puts a new self-signed certificate for this name into a folder, as certs/site.crt with its key in certs/site.key. */
export function certificateFolder(name: string, folder = scratchFolder()) {
  const cwd = join(folder, "certs");
  mkdirSync(cwd, { recursive: true });
  const request = `req -x509 -nodes -newkey rsa:2048 -keyout site.key -out site.crt -subj /CN=${name}`;
  execFileSync("openssl", [...request.split(" "), "-addext", `subjectAltName=DNS:${name}`], { cwd, stdio: "ignore" });
  return folder;
}
