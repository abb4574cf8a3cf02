import { join } from "node:path";
import { LAB } from "../../common/command";
import { LabError, UsageError } from "../../common/errors";
import { withScratch } from "../../common/paths";
import { FILES_MAY_BE_ABSENT } from "../../common/playbook";
import { type Filter, redact } from "../../common/redact";
import { Incomparable, inWorkingTree, previewAgainst } from "../diff/engine";
import { filtered, filterFor } from "../diff/filter";
import { markdown, type Report } from "../diff/markdown";
import { copySides, shareIgnored, type Sides } from "../diff/sides";
import { unreadKeys } from "../diff/stack-text";
import { type Effect, effectOf } from "../diff/steps";
import { type Invocation, readBlueprint, readStackText, say, stackFile } from "../invocation";
import { projectName, requireProject, stackFileIn, stacksIn } from "../project";
import { ensureToolchain } from "../setup";
import { table } from "../table";

const LONGEST_NOTE = 4000;

async function compare(sides: Sides, ref: string, invocation: Invocation): Promise<Effect> {
  const { stack } = invocation;
  const [before, now] = [sides.base, sides.head].map((side) => stacksIn(side).includes(stack));
  if (!before && !now) throw new UsageError(`There is no Pulumi.${stack}.yaml, neither here nor at ${ref}.`);
  try {
    const manifests = now ? readBlueprint(invocation).plan.manifests : [];
    await shareIgnored(
      sides,
      manifests.flatMap(({ path }) => path ?? []),
    );
  } catch (error) {
    throw error instanceof LabError ? inWorkingTree(error) : error;
  }
  if (!before) {
    throw new Incomparable(
      `The stack ${stack} is new since ${ref}, so all of it would be created. See: ${LAB} plan --stack ${stack}`,
    );
  }
  if (!now) {
    throw new Incomparable(
      `The stack ${stack} has been removed since ${ref}, which leaves its lab running. Run: ${LAB} destroy --stack ${stack}`,
    );
  }
  if (projectName(sides.base) !== projectName(sides.head)) {
    throw new Incomparable(
      `The project has been renamed since ${ref}, which makes a new lab. Destroy the old one first.`,
    );
  }
  const texts = [sides.base, sides.head].map((side) => readStackText(join(side, stackFileIn(side, stack))));
  const { all: unread, changed } = unreadKeys(texts, projectName());
  if (changed.length) {
    throw new Incomparable(
      `${changed.join(", ")} has changed since ${ref} and is encrypted, so only a preview against the real state can ` +
        `tell the effect. Run: ${LAB} preview --stack ${stack}`,
    );
  }
  await ensureToolchain(say);
  say(`Comparing ${stack} with ${ref} (usually 20 seconds)`);
  const preview = await previewAgainst(sides, ref, stack);
  const effect = effectOf(preview);
  effect.headlines.push(...unread.map((key) => `${key} is encrypted, so this comparison takes it as left out`));
  return filtered(effect, filterFor([sides.base, sides.head], stack, preview));
}

function asPlainText(report: Report): string {
  if ("note" in report) return `${report.stack}: ${report.note}`;
  const { refusals, headlines, changes, patches } = report.effect;
  if (!refusals.length && !changes.length) return `${report.stack}: no change to a running lab.`;
  const lead = [...refusals.map((reason) => `refused: ${reason}`), ...headlines].map((line) => `  ! ${line}`);
  const sections = [
    [`${report.stack}:`, ...lead].join("\n"),
    table(changes.map(({ op, resource, type }) => [" ", op, resource, type])),
    ...patches.map(({ title, patch }) => `${title}\n${patch}`),
  ];
  return sections.filter(Boolean).join("\n\n");
}

export default async function diff(invocation: Invocation): Promise<void> {
  const { args, stack, all, json } = invocation;
  const [ref = ""] = args;
  stackFile(invocation);
  requireProject();
  process.env[FILES_MAY_BE_ABSENT] = "1";
  const reports: Report[] = [];
  const errors: LabError[] = [];
  const reportError = (name: string, error: unknown, hide: Filter = redact): void => {
    if (!(error instanceof LabError)) throw error;
    error.message = hide(error.message).slice(0, LONGEST_NOTE);
    // With --all, a new or a removed stack is reported, and is not a failure.
    const failed = !(all && error instanceof Incomparable);
    reports.push({ stack: name, note: error.message, failed });
    if (failed) errors.push(error);
  };

  await withScratch(async (scratch) => {
    const sides = await copySides(ref, scratch, say);
    for (const name of all ? [...new Set(Object.values(sides).flatMap(stacksIn))].sort() : [stack]) {
      const hide = filterFor([sides.base, sides.head], name);
      await compare(sides, ref, { ...invocation, stack: name }).then(
        (effect) => reports.push({ stack: name, effect }),
        (error: unknown) => reportError(name, error, hide),
      );
    }
  }).catch((error: unknown) => reportError(all ? "(all)" : stack, error));

  const shown = reports.filter((report) => !("note" in report && report.failed));
  const [only] = shown;
  if (invocation.markdown) process.stdout.write(markdown(ref, reports));
  else if (json && only && "effect" in only) {
    console.log(JSON.stringify({ changes: only.effect.changes, refusals: only.effect.refusals }, null, 2));
  } else if (shown.length) console.log(shown.map(asPlainText).join("\n\n"));
  if (errors[0]) throw Object.assign(errors[0], { message: errors.map(({ message }) => message).join("\n") });
}
