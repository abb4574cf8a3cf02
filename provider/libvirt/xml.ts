import XMLBuilder from "fast-xml-builder";
import { XMLParser } from "fast-xml-parser";

/** An element: attributes start with `$`, and text beside them is `#text`. */
export interface Element {
  [key: string]: string | number | undefined | Element | (Element | string)[];
}

const SYNTAX = { ignoreAttributes: false, attributeNamePrefix: "$" };

export function toXml(root: Element): string {
  return new XMLBuilder({ ...SYNTAX, format: true, suppressEmptyNode: true, suppressBooleanAttributes: false }).build(
    root,
  );
}

function children(parent: Element, name: string): Element[] {
  const found = parent[name] ?? [];
  const all = Array.isArray(found) ? found : [found];
  return all.map((child) => (typeof child === "object" ? child : { "#text": child }));
}

/** Every element at a path such as `network/dns/host`. */
export function select(from: string | Element, path: string): Element[] {
  const root = typeof from === "string" ? new XMLParser({ ...SYNTAX, parseTagValue: false }).parse(from) : from;
  return path.split("/").reduce<Element[]>((found, name) => found.flatMap((each) => children(each, name)), [root]);
}

/** The text of every element at a path, or of an attribute, as in `domain/devices/disk/source/$file`. */
export function texts(from: string | Element, path: string): string[] {
  return select(from, path).map((element) => String(element["#text"] ?? ""));
}

/** The `<metadata>` that marks a domain or a network as one lab's own. */
export function ownerMark(owner: string): Element {
  return { "okd-lab:lab": { "$xmlns:okd-lab": "urn:okd-lab", $owner: owner } };
}

export function ownerOf(xml: string, root: "domain" | "network"): string | undefined {
  return texts(xml, `${root}/metadata/okd-lab:lab/$owner`)[0];
}
