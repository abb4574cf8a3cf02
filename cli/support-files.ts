/** The text of a support archive's files. */
import { mapLeaves, textsOf } from "../common/leaves";
import type { Filter } from "../common/redact";
import { isName, SET, withoutPrivate } from "../components/config/harmless";
import { NAMESPACE } from "../components/config/schema";
import { parseStackFile, splitConfig } from "../components/config/stack-file";
import { readStackText } from "./invocation";
import { projectName } from "./project";

/** A stack file's config, which says of each private value only that it is set. */
export function sharedConfig(file: string): Record<string, unknown> {
  const { own, others } = splitConfig(parseStackFile(readStackText(file), file).config, projectName());
  const ours = Object.entries(withoutPrivate(own) as object).map(([key, value]) => [`${NAMESPACE}:${key}`, value]);
  const theirs = Object.keys(others).filter((key) => key.split(":", 2).every(isName) && key.split(":").length <= 2);
  return Object.fromEntries([...ours, ...theirs.map((key) => [key, SET])]) as Record<string, unknown>;
}

/** A log as it is, and anything else as JSON. */
export function sharedText(content: unknown, hide: Filter): string {
  if (typeof content === "string") return hide(content);
  // Value by value, so that the JSON stays sound.
  const shown = mapLeaves(content, ({ value }) => {
    const [text] = textsOf(value);
    return text === undefined || hide(text) === text ? value : hide(text);
  });
  return `${JSON.stringify(shown, null, 2)}\n`;
}
