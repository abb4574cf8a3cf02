/** Signs users' certificates on this host. An emulated master needs seconds for each one. */
import { createPrivateKey, KeyObject, randomBytes, webcrypto } from "node:crypto";
import type { Connection } from "../../common/node";
import { withVariables } from "../../common/shell";
import { runScript } from "../ssh";

const DAYS = 1825;
const DAY_MS = 86_400_000;
const USER_KEY = { name: "ECDSA", namedCurve: "P-256" };
const CURVES: Record<string, string> = { prime256v1: "P-256", secp384r1: "P-384", secp521r1: "P-521" };

export type Signer = (user: string, group?: string) => Promise<{ certificate: string; key: string }>;

/** Both are in PEM. A CA's file may have its parents after it. */
export async function signerFor(caCertificate: string, caKey: string): Promise<Signer> {
  // Few runs of the plugin need this library, and it is slow to load.
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would need an ES module loader
  const x509 = require("@peculiar/x509") as typeof import("@peculiar/x509");
  const ca = new x509.X509Certificate(x509.PemConverter.decodeFirst(caCertificate));
  const privateKey = createPrivateKey(caKey);
  const curve = CURVES[privateKey.asymmetricKeyDetails?.namedCurve ?? ""];
  const kind = curve ? { name: "ECDSA", namedCurve: curve } : { name: "RSASSA-PKCS1-v1_5" };
  const signingAlgorithm = { ...kind, hash: "SHA-256" };
  const stored = privateKey.export({ type: "pkcs8", format: "der" });
  const signingKey = await webcrypto.subtle.importKey("pkcs8", stored, signingAlgorithm, false, ["sign"]);

  return async (user, group) => {
    const keys = await webcrypto.subtle.generateKey(USER_KEY, true, ["sign"]);
    const certificate = await x509.X509CertificateGenerator.create({
      serialNumber: `01${randomBytes(12).toString("hex")}`,
      subject: [...(group ? [{ O: [group] }] : []), { CN: [user] }],
      issuer: ca.subjectName,
      // The master's clock may be behind this host's.
      notBefore: new Date(Date.now() - DAY_MS),
      notAfter: new Date(Date.now() + DAYS * DAY_MS),
      extensions: [new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth])],
      publicKey: keys.publicKey,
      signingKey,
      signingAlgorithm,
    });
    const key = KeyObject.from(keys.privateKey).export({ type: "sec1", format: "pem" });
    return { certificate: `${certificate.toString("pem")}\n`, key: String(key) };
  };
}

/** The CA's key stays in this process's memory. It is read last, since the error of a failed script shows its output. */
export async function clusterSigner(master: Connection, caFolder: string): Promise<Signer> {
  const script = withVariables({ FOLDER: caFolder }, 'cat "$FOLDER/ca.crt" && cat "$FOLDER/ca.key"');
  const printed = await runScript(master, "read the cluster's CA", script);
  return signerFor(printed, printed);
}
