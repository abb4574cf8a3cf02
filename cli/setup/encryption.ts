/** Encrypts config values as Pulumi's passphrase provider does, for a command that must not wait for Pulumi. */
import { createCipheriv, pbkdf2Sync, randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { homePath } from "../../common/paths";
import type { Progress } from "../../provider/host/wait";
import { backendVariables, storedStack } from "./backend";

export interface Encryption {
  /** The stack file's `encryptionsalt`. */
  salt: string;
  /** Gives the text of a `secure:` value. */
  encrypt(text: string): string;
}

/** The format is that of sdk/go/common/resource/config/crypt.go and pkg/secrets/passphrase in Pulumi's source. */
export function encryptionWith(passphrase: string): Encryption {
  const salt = randomBytes(8);
  const key = pbkdf2Sync(passphrase, salt, 1_000_000, 32, "sha256");
  const encrypt = (text: string): string => {
    const nonce = randomBytes(12);
    const cipher = createCipheriv("aes-256-gcm", key, nonce);
    const sealed = Buffer.concat([cipher.update(text, "utf8"), cipher.final(), cipher.getAuthTag()]);
    return `v1:${nonce.toString("base64")}:${sealed.toString("base64")}`;
  };
  // Pulumi knows the right passphrase by decrypting this word.
  return { salt: `v1:${salt.toString("base64")}:${encrypt("pulumi")}`, encrypt };
}

/** The passphrase that `up` will use for a new stack. Undefined where it would ask for one, or the backend has its own keys. */
export function passphraseOf(stack: string, progress: Progress): string | undefined {
  // Which Pulumi will run is not known yet, and the built one has a home, and so a login, of its own.
  const built = storedStack({ env: { PULUMI_HOME: homePath("pulumi") } }, stack).backend;
  const official = process.env.OKD_LAB_TOOLCHAIN === "build" ? built : storedStack({ env: {} }, stack).backend;
  const backend = official.local ? built : official;
  if (!/^(file|s3|gs|azblob|postgres):/.test(backend.url ?? "")) return undefined;
  const variables = { ...process.env, ...backendVariables(backend, progress) };
  const file = variables.PULUMI_CONFIG_PASSPHRASE_FILE;
  return variables.PULUMI_CONFIG_PASSPHRASE ?? (file ? readFileSync(file, "utf8").trim() : undefined);
}
