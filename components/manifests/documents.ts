/** The documents of a YAML or JSON text, as `kubectl` reads them, each with its line. */
import { isMap, isNode, isSeq, LineCounter, type Node, parseAllDocuments, type Tags, type YAMLError } from "yaml";

export interface Located {
  /** The line on which it starts. */
  line: number;
  content: unknown;
  /** For a List or a Template: the lines on which its `items` or its `objects` start. */
  childLines: number[];
}

/** The message continues "FILE:LINE ...", and never quotes the file, which may hold a password. */
export class ManifestError extends Error {
  constructor(
    message: string,
    public line?: number,
  ) {
    super(message);
  }
}

/** Kubernetes reads YAML 1.1, in which `yes` is true and `0644` is octal. But it leaves dates and `22:22` as text. */
function withoutTimes(tags: Tags): Tags {
  const isTime = (tag: Tags[number]): boolean =>
    typeof tag === "object" && (tag.format === "TIME" || tag.tag.endsWith(":timestamp"));
  return tags.filter((tag) => !isTime(tag));
}

function reasonOf({ code }: YAMLError, line: string): string {
  if (line.includes("\u00a0")) return "has a no-break space where a plain one should be. Replace it.";
  if (line.includes("{{") && !line.includes("${{")) {
    return "looks like a Helm or Jinja template. Render it first, and name the result.";
  }
  if (code === "TAB_AS_INDENT") return "is indented with a tab. Use spaces.";
  return "is not valid YAML. Check the indentation and the quotes on this line and the one before.";
}

export function readDocuments(text: string): Located[] {
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0): number => lineCounter.linePos(offset).line;
  const lineOf = (node: unknown): number => lineAt(isNode(node) ? node.range?.[0] : 0);
  const childrenOf = (node: Node | null): unknown[] => {
    const list = isMap(node) ? (node.get("objects", true) ?? node.get("items", true)) : undefined;
    return isSeq(list) ? list.items : [];
  };
  const documents = parseAllDocuments(text, {
    version: "1.1",
    customTags: withoutTimes,
    lineCounter,
    logLevel: "error",
    // The last of two equal keys counts, and published Templates rely on that.
    uniqueKeys: false,
  });
  return documents.flatMap((document) => {
    const [error] = document.errors;
    if (error) {
      const line = lineAt(error.pos[0]);
      throw new ManifestError(reasonOf(error, text.split("\n")[line - 1] ?? ""), line);
    }
    const pairs = isMap(document.contents) ? document.contents.items : [];
    const [, secondKind] = pairs.filter(({ key }) => String(key) === "kind");
    if (secondKind) throw new ManifestError("has a second kind. Put --- between two objects.", lineOf(secondKind.key));
    const line = lineOf(document.contents);
    let content: unknown;
    try {
      // Going through JSON refuses an alias inside its own anchor, and leaves only plain data.
      content = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 1000 }) ?? null));
    } catch {
      throw new ManifestError("has an alias without its anchor, or too many aliases. Write the values out.", line);
    }
    return content === null ? [] : [{ line, content, childLines: childrenOf(document.contents).map(lineOf) }];
  });
}
