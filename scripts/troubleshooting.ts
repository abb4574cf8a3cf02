/** The generated part of the troubleshooting page. */
import { THEMES } from "../provider/diagnose/causes";
import type { Rule } from "../provider/diagnose/causes/rule";
import { type Nature, NATURES } from "../provider/diagnose/nature";
import { conditionsOf, type Step, withCommands, withoutStack } from "../provider/diagnose/remedy";

const NAMES = { okd: "OKD", kubeadm: "kubeadm" };

function listItem(step: Step): string {
  const { text, distribution, needsLab } = conditionsOf(step);
  const place = [needsLab && "in a lab", distribution && `with ${NAMES[distribution]}`].filter(Boolean).join(" ");
  return `- ${withCommands(text, withoutStack)}${place && ` (Only ${place}.)`}`;
}

function entry(cause: string, rule: Rule | Nature): string {
  const { seen, meaning, remedy, retry } = rule;
  const exception = "passesIf" in rule || "lastsIf" in rule ? " The message decides whether `up` retries." : "";
  const retried = retry && !exception ? ", which `up` retries" : "";
  return `### ${seen}\n\nCause \`${cause}\`${retried}. ${meaning}${exception}\n\n${remedy.map(listItem).join("\n")}`;
}

export function troubleshooting(): string {
  const known = Object.entries(THEMES).flatMap(([theme, rules]) => [
    `## ${theme}`,
    ...Object.entries<Rule>(rules).map(([cause, rule]) => entry(cause, rule)),
  ]);
  const general = NATURES.map((nature) => entry(nature.cause ?? "unknown", nature));
  return [...known, "## Any other failure", ...general].join("\n\n");
}
