/** The lab hands Ansible every variable as plain text, so a Jinja template in one would never be filled in. */
import { isMap } from "../../common/is-map";

const RAW = /^\{% ?raw ?%\}(.*)\{% ?endraw ?%\}(\n?)$/s;

function encloses(text: string, opening: string, closing: string): boolean {
  return text.includes(opening) && text.includes(closing, text.indexOf(opening) + opening.length);
}

function isTemplate(text: string): boolean {
  // A Go template, as Alertmanager's config has them, is no Jinja and is meant to stay.
  if (RAW.test(text) || /\{\{-? ?[.$]/.test(text)) return false;
  return encloses(text, "{{", "}}") || encloses(text, "{%", "%}");
}

/** The keys, below this one, of the texts that look like a Jinja template. */
export function templatesIn(value: unknown, key: string): string[] {
  if (typeof value === "string") return isTemplate(value) ? [key] : [];
  if (typeof value !== "object" || !value) return [];
  return Object.entries(value).flatMap(([name, child]) => templatesIn(child, `${key}.${name}`));
}

/** Jinja's own way to say that braces are text is `{% raw %}` around it. Ansible gets what is inside. */
export function withoutRawMarks<T>(value: T): T {
  if (typeof value === "string") return value.replace(RAW, "$1$2") as T;
  if (Array.isArray(value)) return value.map(withoutRawMarks) as T;
  if (!isMap(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, child]) => [name, withoutRawMarks(child)])) as T;
}
