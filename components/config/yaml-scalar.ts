/**
 * What an unquoted YAML scalar means. Pulumi's parser (yaml.v3, resolve.go) mixes YAML 1.1 and 1.2, and hands on the
 * value and not the text: `010` arrives as 8, `3.10` as 3.1 and `2024-01-02` with a time of day.
 */

const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;
const OTHER_BASE = /^[-+]?0(b[-+]?[01]+|o[-+]?[0-7]+|x[0-9a-f]+)$/i;
const NOT_FINITE = /^([-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN))$/;
const DATE = /^\d{4}-\d\d?-\d\d?(([Tt]| +)\d\d?:\d\d?:\d\d?([.,]\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

function looksLikeNumber(text: string): boolean {
  if (!/^[-+.\d]/.test(text)) return false;
  const digits = text.replaceAll("_", "");
  return DECIMAL.test(digits) || OTHER_BASE.test(digits) || NOT_FINITE.test(text);
}

/** A number counts only if it prints as it was typed. Otherwise the text is kept, and `mistakenFor` says why. */
export function readUnquoted(text: string): { value: string | number | boolean | null; mistakenFor?: string } {
  if (/^(~|null|Null|NULL|)$/.test(text)) return { value: null };
  if (/^(true|True|TRUE)$/.test(text)) return { value: true };
  if (/^(false|False|FALSE)$/.test(text)) return { value: false };
  if (DATE.test(text)) return { value: text, mistakenFor: "a date" };
  if (!looksLikeNumber(text)) return { value: text };
  const number = Number(text);
  const exact = String(number) === text && !text.includes("e") && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
  return exact ? { value: number } : { value: text, mistakenFor: "a number" };
}
