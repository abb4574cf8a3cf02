import { genSaltSync } from "bcryptjs";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { randomId } from "../../common/ids";
import { withScratch } from "../../common/paths";
import type { Inputs, Keys } from "../../common/resources";
import type { Handler } from "../handler";
import { run } from "../host/run";

/** ed25519: RSA signatures have tripped clients against CentOS 7's OpenSSH. */
export function keyPair(): Promise<[privateKey: string, publicKey: string]> {
  return withScratch(async (folder) => {
    const file = join(folder, "key");
    await run("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", "okd-lab", "-f", file]);
    return [await readFile(file, "utf8"), (await readFile(`${file}.pub`, "utf8")).trim()];
  });
}

/** It never updates, so its outputs are known in every later preview. */
export const credentials: Handler<Inputs["Credentials"]> = {
  onChange: {},
  secrets: ["privateKey", "hostPrivateKey", "password", "salt"],
  async create() {
    const [[privateKey, publicKey], [hostPrivateKey, hostPublicKey]] = await Promise.all([keyPair(), keyPair()]);
    const password = randomBytes(24).toString("base64").replace(/\W/g, "").slice(0, 20);
    const outputs: Keys = { privateKey, publicKey, hostPrivateKey, hostPublicKey, password, salt: genSaltSync(10) };
    return { id: randomId(12), outputs };
  },
};
