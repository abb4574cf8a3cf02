/** Ansible gets every variable but the expressions as plain text, so a Jinja template in one would never be filled in. */
import { type Leaf, leavesOf, mapLeaves } from "../../common/leaves";
import type { RawConfig } from "./schema";

const RAW = /^\{% ?raw ?%\}(.*)\{% ?endraw ?%\}(\n?)$/s;

function encloses(text: string, opening: string, closing: string): boolean {
  return text.includes(opening) && text.includes(closing, text.indexOf(opening) + opening.length);
}

function isTemplate(text: string): boolean {
  // A Go template, such as those in Alertmanager's config, is not Jinja and is meant to stay.
  if (RAW.test(text) || /\{\{-? ?[.$]/.test(text)) return false;
  return encloses(text, "{{", "}}") || encloses(text, "{%", "%}");
}

/** The keys of the variables' texts that look like a Jinja template. */
export function templatesIn(variables: RawConfig, section: string): string[] {
  return leavesOf(variables, [section])
    .filter(({ value }) => typeof value === "string" && isTemplate(value))
    .map(({ path }) => path.join("."));
}

/** In Jinja, `{% raw %}` around a text says that its braces are plain text. Ansible gets what is inside. */
export function withoutRawMarks(variables: RawConfig): RawConfig {
  const unmarked = ({ value }: Leaf): unknown => (typeof value === "string" ? value.replace(RAW, "$1$2") : value);
  return mapLeaves(variables, unmarked) as RawConfig;
}
