/** Many hosts' names in little room, with ranges as an inventory writes them: `node[01:40].example.com`. */

const MOST_SHOWN = 6;

interface Run {
  before: string;
  first: string;
  last: string;
  after: string;
  count: number;
}

/** The number that counts is the last one in the name's first label, or in an address the last of all. */
function runOf(name: string): Run {
  const [, before = name, number = "", after = ""] =
    /^((?:\d+\.){3})(\d+)()$/.exec(name) ?? /^([^.]*?)(\d+)([^.\d]*(?:\..*)?)$/.exec(name) ?? [];
  return { before, first: number, last: number, after, count: 1 };
}

function continues(run: Run, next: Run): boolean {
  const following = String(Number(run.last) + 1).padStart(run.first.length, "0");
  return run.last !== "" && run.before === next.before && run.after === next.after && next.first === following;
}

export function hostRanges(names: string[]): string {
  const runs: Run[] = [];
  for (const next of names.map(runOf)) {
    const run = runs.at(-1);
    if (run && continues(run, next)) Object.assign(run, { last: next.last, count: run.count + 1 });
    else runs.push(next);
  }
  const shown = runs
    .slice(0, MOST_SHOWN)
    .map(({ before, first, last, after, count }) => before + (count > 1 ? `[${first}:${last}]` : first) + after);
  const more = runs.slice(MOST_SHOWN).reduce((sum, { count }) => sum + count, 0);
  return shown.join(", ") + (more ? ` and ${more} more` : "");
}
