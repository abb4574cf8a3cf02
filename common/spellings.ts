/** Finds given values in a text, however a program has quoted, encoded or split them. */

/** Shorter texts turn up inside others by chance, and so count only as whole words. */
const DISTINCT_LENGTH = 8;

/** A word or a number that a text may well have for reasons of its own, such as `master` or `8443`. */
export function isOrdinary(text: string): boolean {
  return /^([a-z]{0,7}|\d{0,4})$/.test(text);
}

function urlParts(value: string): string[] {
  const url = value.includes("//") ? URL.parse(value.trim()) : null;
  if (!url) return [];
  const decoded = (part: string): string => new URLSearchParams(`is=${part.replaceAll("+", "%2B")}`).get("is") ?? "";
  const path = url.pathname.replace(/\/+$/, "");
  const parts = [url.hostname, url.username, url.hash.slice(1), ...url.searchParams.values()];
  return [
    ...[url.href, url.host + path, url.search.slice(1), url.password, decoded(url.password)],
    ...(path.length >= DISTINCT_LENGTH && !url.protocol.startsWith("qemu") ? [path, decoded(path)] : []),
    ...parts.filter((part) => !isOrdinary(part)),
  ];
}

/** A value, and those parts of it that a program may print alone: a URL's host or token, a line, an item of a list. */
function partsOf(value: string): string[] {
  const lines = value.split("\n").map((line) => line.trim());
  const quoted = [...value.matchAll(/(["'])(.*?)\1/g)].map(([, , inside = ""]) => inside);
  const words = value.split(/[\s"',;=&?:/@{}[\]()]+/).filter((word) => /[A-Z\d]/.test(word));
  return [
    value,
    // A path is printed in its full form, and without its last slash.
    value.trim().replace(/^(~|\.\.?)(\/\.\.)*(?=\/)|(?<=.)\/+$/g, ""),
    ...urlParts(value),
    ...[...lines, ...quoted, ...words].filter((part) => part.length >= DISTINCT_LENGTH),
  ];
}

/** In base64 a text has three forms, by where it starts in the encoded whole. Their ends depend on its neighbours. */
function inBase64(text: string): string[] {
  const bytes = Buffer.from(text);
  const middles = [0, 1, 2].map((start) => {
    const rest = bytes.subarray(start);
    return rest.subarray(0, rest.length - (rest.length % 3)).toString("base64");
  });
  return [bytes.toString("base64"), ...middles.filter(({ length }) => length >= DISTINCT_LENGTH)];
}

/** A text as it is, and as JSON, Python, shells, YAML, HTML, URLs and base64 write it. */
function spellings(text: string): string[] {
  const json = JSON.stringify(text).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const hex = (each: string): string => each.replace(/[\x80-\xff]/g, (one) => `\\x${one.charCodeAt(0).toString(16)}`);
  const quoted = [`'"'"'`, "'\\''", "\\'", "''"].map((quote) => text.replaceAll("'", quote));
  const html = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
  const bytes = Buffer.from(text);
  return [
    ...[text, text.toLowerCase(), json, JSON.stringify(json).slice(1, -1), ascii, ...quoted, html],
    ...[hex(text), hex(bytes.toString("latin1")), encodeURIComponent(bytes.toString()), ...inBase64(text)],
  ];
}

type Span = [start: number, end: number];

/** Gives the places in a text that hold any of these values. One or two characters are too few to be told from others. */
export function finder(values: string[]): (text: string) => Span[] {
  const parts = new Set([...new Set(values)].flatMap(partsOf).filter((part) => part.length > 2));
  const needles = [...new Set([...parts].flatMap(spellings))];
  return (text) => {
    const found: Span[] = [];
    for (const needle of needles) {
      for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + needle.length)) {
        const end = start + needle.length;
        if (needle.length >= DISTINCT_LENGTH || standsAlone(text, start, end)) found.push([start, end]);
      }
    }
    return found.sort(([a], [b]) => a - b);
  };
}

function standsAlone(text: string, start: number, end: number): boolean {
  // An escape such as \n or %3D ends in a letter, and yet ends a word.
  const joinsBefore = /(?<!\\|%\w)[A-Za-z\d]$/.test(text.slice(Math.max(0, start - 3), start));
  return !joinsBefore && !/[A-Za-z\d]/.test(text.charAt(end));
}
