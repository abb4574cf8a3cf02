/** A pull request's comment. Whatever comes from the project stands in code or is escaped, and so stays text. */
import type { Effect } from "./steps";

/** One stack's effect, or why it has none. */
export type Report = { stack: string } & ({ effect: Effect } | { note: string; failed: boolean });

/** GitHub takes 65,536 characters, and the workflow adds a line or two. */
export const LIMIT_BYTES = 60_000;

function backticks(text: string, least: number): string {
  return "`".repeat([...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length + 1), least));
}

function code(text: string): string {
  const line = text.replace(/\s+/g, " ").slice(0, 200);
  const fence = backticks(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

function block(text: string, language = "text"): string {
  const shown = text.length > 8000 ? `${text.slice(0, 8000)}\n(cut off)` : text;
  return `${backticks(shown, 3)}${language}\n${shown}\n${backticks(shown, 3)}\n`;
}

function escaped(text: string): string {
  return text.slice(0, 200).replace(/[^\p{L}\p{N} ,./-]/gu, (character) => `&#${character.codePointAt(0)};`);
}

/** Pieces in the order of their importance. Leaving out any tail of them gives sound Markdown. */
function pieces(report: Report): string[] {
  if ("note" in report)
    return [`**${report.failed ? "The preview failed." : "No preview."}**\n\n${block(report.note)}`];
  const { refusals, headlines, changes, patches } = report.effect;
  if (!refusals.length && !changes.length) return ["No change to a running lab.\n"];
  const row = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |\n`;
  const head = `\n${row(["Change", "Resource", "Type", "Node"])}${row(Array(4).fill("---"))}`;
  return [
    ...refusals.map(
      (reason, index) =>
        (index ? "" : "**`up` would refuse this, and change nothing:**\n\n") +
        `${block(reason.replaceAll(". ", ".\n").replace(" with: ", " with:\n  "))}\n`,
    ),
    ...headlines.map((line) => `- **${escaped(line)}**\n`),
    ...(headlines.length || refusals.length
      ? []
      : ["No data is lost, no node restarts, and the installer does not run.\n"]),
    ...changes.map(
      ({ op, resource, type, node, losesData }, index) =>
        (index ? "" : head) +
        row([losesData ? `**${op}, with its data**` : op, code(resource), code(type), node ? code(node) : ""]),
    ),
    ...patches.map(
      ({ title, patch }) => `\n<details><summary>${escaped(title)}</summary>\n\n${block(patch, "diff")}\n</details>\n`,
    ),
  ];
}

export function markdown(ref: string, reports: Report[]): string {
  let room = LIMIT_BYTES;
  const sections = reports.map((report, index) => {
    // What one stack leaves of its share goes to the next.
    const share = room / (reports.length - index) - 120;
    let text = `### Stack ${code(report.stack)}, against ${code(ref)}\n\n`;
    const all = pieces(report);
    while (all[0] && Buffer.byteLength(text + all[0]) <= share) text += all.shift();
    if (all.length) text += `\n${all.length} more entries do not fit here. Run \`diff\` yourself to see them.\n`;
    room -= Buffer.byteLength(text) + 1;
    return text;
  });
  return sections.join("\n");
}
