/** The kinds of value in a stack file. Each message continues "KEY is VALUE, but ...". */
import { isIPv4 } from "node:net";
import { z } from "zod";
import { isCidr, normalCidr, prefixOf } from "../../common/addresses";
import { isUrl } from "../../common/artefact";
import { fullImageName } from "../../common/images";
import { formatMiB, parseMiB } from "../../common/size";
import { exemptions, proxyUrl } from "./proxy";

/** Marks a key that only the program uses, so that no command decrypts it. */
const PASSWORD = { password: true };
const ONE_LINE = /^\P{Cc}+$/u;
const HOST = /^(\*|[\w.:/-]+)$/;
const LABEL = "[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?";
const IMAGE_PART = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";

/** Marks a key whose value other people may see, in a pull request's comment or a support archive. */
export function shareable<Kind extends z.ZodType>(kind: Kind): Kind {
  return kind.meta({ shareable: true });
}

/** Pulumi hands every scalar over as text, so each is read from its text. `json` is the type that editors expect. */
function scalar<T>(expected: string, read: (text: string) => T | undefined, json: object = {}): z.ZodType<T> {
  return z
    .unknown()
    .meta({ type: "string", ...json })
    .transform((value, context) => {
      const result = ["string", "number", "boolean"].includes(typeof value) ? read(String(value)) : undefined;
      if (result !== undefined) return result;
      context.addIssue({ code: "custom", message: `must be ${expected}` });
      return z.NEVER;
    });
}

/** A map with fixed keys. An unknown key's issue carries the known ones, for a suggestion. */
export function section<Shape extends z.ZodRawShape>(shape: Shape, kind = "a map"): z.ZodObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? keys : `must be ${kind} with the keys ${keys}`),
  });
}

export function matching(
  pattern: RegExp,
  expected: string,
  tidy: (text: string) => string = (text) => text,
): z.ZodType<string> {
  return scalar(expected, (text) => {
    const tidied = tidy(text.trim());
    return pattern.test(tidied) ? tidied : undefined;
  });
}

export function oneOf<const T extends string>(choices: readonly T[]): z.ZodType<T> {
  return scalar(`one of ${choices.join(", ")}`, (text) => choices.find((each) => each === text.trim().toLowerCase()), {
    enum: choices,
  });
}

function inRange(number: number | undefined, least: number, most: number): number | undefined {
  return number !== undefined && number >= least && number <= most ? number : undefined;
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  return scalar(
    `a whole number from ${least} to ${most}`,
    (text) => (/^\d+$/.test(text.trim()) ? inRange(Number(text), least, most) : undefined),
    { type: "integer", minimum: least, maximum: most },
  );
}

export function sizeMiB(least: number, most: number, example: string): z.ZodType<number> {
  const expected = `a size with its unit, such as ${example}, from ${formatMiB(least)} to ${formatMiB(most)}`;
  return scalar(expected, (text) => inRange(parseMiB(text), least, most));
}

export const flag = scalar(
  "true or false",
  (text) => [true, false].find((each) => String(each) === text.trim().toLowerCase()),
  { type: "boolean" },
);

/** A switch as Ansible's `bool` filter reads it. */
export function isTrue(value: unknown): boolean {
  return /^(true|yes|on|1)$/i.test(String(value));
}

export const address = scalar("an IPv4 address such as 192.168.123.10", (text) =>
  isIPv4(text.trim()) ? text.trim() : undefined,
);

export const cidr = scalar("an IPv4 network from /8 to /29, such as 192.168.123.0/24", (text) => {
  const range = text.trim();
  return isCidr(range) && inRange(prefixOf(range), 8, 29) ? normalCidr(range) : undefined;
});

/** A resolver would take a name that has only digits for an address. */
export function isHostName(name: string): boolean {
  return new RegExp(`^${LABEL}$`).test(name) && !/^(localhost|\d+|0x[0-9a-f]+)$/.test(name);
}

export const domain = matching(
  new RegExp(`^(?:${LABEL}\\.)*(?=[a-z])${LABEL}$`),
  "a DNS name such as okd.test: letters, digits and hyphens, with dots between the parts",
  (text) => text.toLowerCase().replace(/\.$/, ""),
);

const imageName = matching(
  new RegExp(`^(?:[a-z0-9.-]+(?::\\d+)?/)?${IMAGE_PART}(?:/${IMAGE_PART})*(?::\\w[\\w.-]{0,127})?$`),
  "an image name with a tag and no digest, such as quay.io/team/app:1.0",
).transform(fullImageName);

export const imageNames = z.array(shareable(imageName), { error: "must be a list of image names" }).prefault([]);

export const pemFile = matching(ONE_LINE, "the path of a PEM file");

export const password = scalar("text on one line", (text) => (ONE_LINE.test(text) ? text : undefined)).meta(PASSWORD);

/** bcrypt reads no further than 72 bytes. */
export const adminPassword = scalar("from 1 to 72 bytes on one line", (text) =>
  ONE_LINE.test(text) && Buffer.byteLength(text) <= 72 ? text : undefined,
).meta(PASSWORD);

export const proxy = scalar("an http(s) URL such as http://proxy.example.com:3128, or none", (text) =>
  text.trim().toLowerCase() === "none" ? "none" : proxyUrl(text.trim()),
);

/** A list, or one text with commas, as NO_PROXY has it. */
export const hostList = z
  .unknown()
  .meta({ type: "array", items: { type: "string", shareable: true } })
  .transform((given) => exemptions(String(given)))
  .refine((hosts) => hosts.every((host) => HOST.test(host)), "must be a list of host names, .domains and addresses");

/** Credentials in a URL would show in previews and process lists. */
export const source = scalar("an http(s) URL without a user or password in it, or a local path", (raw) => {
  const text = raw.trim().replace(/(?<=.)\/+$/, "");
  if (isUrl(text)) return URL.canParse(text) && !/^[^/]*\/\/[^/]*@|\s/.test(text) ? text : undefined;
  return ONE_LINE.test(text) && !/^\w+:\/\//.test(text) ? text : undefined;
});
