/** The stack file that `lab diff` hands to Pulumi, which has no passphrase there. */
import { isScalar, parseDocument, Scalar, visit } from "yaml";
import { LabError } from "../../common/errors";
import { withStandIns } from "../../components/config/encrypted";
import { readStackFile } from "../../components/config/stack-file";
import { readYaml } from "../../components/config/yaml";
import { readUnquoted } from "../../components/config/yaml-scalar";

const ABOUT_SECRETS = ["encryptionsalt", "encryptedkey", "secretsprovider", "environment"];

/**
 * Each encrypted value gives way to a stand-in, which changes when the encrypted form does. Every other value stays as
 * it was typed, so that Pulumi reads it as it does for `up`.
 */
export function withoutSecrets(text: string, file: string, project: string, salt?: string): string {
  const { chosen } = withStandIns(readStackFile(text, file, project).raw);
  // In this schema every scalar is text, and keeps its quotes or its lack of them.
  const document = parseDocument(text.replace(/\r\n?/g, "\n"), { schema: "failsafe", uniqueKeys: false });
  if (isScalar(document.contents) || !document.contents) return salt ? `encryptionsalt: ${salt}\n` : "";
  visit(document, {
    Scalar(_key, scalar) {
      if (scalar.type === "PLAIN" && scalar.value === "" && !scalar.tag) scalar.value = "null";
    },
    Map(_key, map) {
      const encrypted = map.get("secure");
      if (map.items.length !== 1 || typeof encrypted !== "string") return undefined;
      // `secure: true` is a plain setting.
      const unquoted = (map.items[0]?.value as Scalar).type === "PLAIN";
      if (unquoted && typeof readUnquoted(encrypted).value !== "string") return undefined;
      const placeholder = String(readYaml(JSON.stringify({ secure: encrypted }), file).content);
      const standIn = new Scalar(chosen.get(placeholder) ?? placeholder);
      return Object.assign(standIn, { type: Scalar.QUOTE_DOUBLE, anchor: map.anchor });
    },
  });
  for (const key of ABOUT_SECRETS) document.delete(key);
  if (salt) document.set("encryptionsalt", salt);
  return document.toString({ lineWidth: 0 });
}

/** The encrypted keys that can have no stand-in, such as numbers: all of them, and those that differ between two files. */
export function unreadKeys(texts: string[], project: string): { all: string[]; changed: string[] } {
  const [olds = {}, news = {}] = texts.map((text) => {
    try {
      const { unread } = withStandIns(readStackFile(text, "", project).raw);
      return Object.fromEntries(unread.map(({ path, value }) => [path.join("."), value]));
    } catch (error) {
      // The comparison reports a file that cannot be read, and says whose it is.
      if (error instanceof LabError) return {};
      throw error;
    }
  });
  const all = Object.keys({ ...olds, ...news });
  return { all, changed: all.filter((key) => olds[key] !== news[key]) };
}
