/**
 * A Template's parameter may ask for a random value, such as a database's password. A plan has only a marker in its
 * place. The Lab fills it from a secret of its own, so the value is the same in every `up`.
 */
import { createHmac } from "node:crypto";

const MARKER = /\0generated:([\w-]+)\0/g;
const RANDOM_PART = /\[([a-zA-Z0-9\\-]+)\]\{(\d+)\}/g;
const MOST_LENGTH = 255;

const DIGITS = "0123456789";
const LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/** OpenShift's `\a` has the digits too. */
const CLASSES: Record<string, string> = {
  "\\w": `${LETTERS}${DIGITS}_`,
  "\\d": DIGITS,
  "\\a": LETTERS + DIGITS,
  "\\A": "~!@#$%^&*()-_+={}[]\\|<,>.?/\"';:`",
};

function charactersOf(ranges: string): string {
  return ranges.replace(/\\[wdaA]|(\w)-(\w)/g, (range, from = "", to = "") => {
    const between = [...(DIGITS + LETTERS)].filter((each) => each >= from && each <= to);
    return CLASSES[range] ?? between.join("");
  });
}

/** Whether each random part of an expression such as `user[A-Z0-9]{3}` can be filled. */
export function isExpression(expression: string): boolean {
  return [...expression.matchAll(RANDOM_PART)].every(
    ([, ranges = "", length]) => charactersOf(ranges) !== "" && Number(length) > 0 && Number(length) <= MOST_LENGTH,
  );
}

/** Two markers with the same `identity` get the same value. */
export function markerFor(identity: string[], expression: string): string {
  return `\0generated:${Buffer.from(JSON.stringify([expression, ...identity])).toString("base64url")}\0`;
}

export function hasMarker(value: unknown): value is string {
  return typeof value === "string" && value.includes("\0generated:");
}

export function fillMarkers(text: string, secret: string): string {
  return text.replace(MARKER, (_marker, encoded: string) => {
    const [expression] = JSON.parse(Buffer.from(encoded, "base64url").toString()) as [string];
    let drawn = 0;
    const draw = (characters: string): string => {
      const number = createHmac("sha256", secret).update(`${encoded} ${drawn++}`).digest().readUInt32BE();
      return characters.charAt(number % characters.length);
    };
    return expression.replace(RANDOM_PART, (_part, ranges: string, length: string) =>
      Array.from({ length: Number(length) }, () => draw(charactersOf(ranges))).join(""),
    );
  });
}
