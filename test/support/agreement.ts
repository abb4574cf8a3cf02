import assert from "node:assert/strict";
import { type Change, UNLISTED } from "../../cli/diff/steps";
import type { Project } from "./project";

/** Holds `lab diff HEAD` against a real preview of a built lab. Both must have this many steps, or this refusal. */
export async function assertDiffAgrees(project: Project, expected: number | RegExp) {
  const { changes, refusals } = JSON.parse(await project.lab("diff", "HEAD", "--json"));
  if (expected instanceof RegExp) {
    assert.match(refusals.join("\n"), expected);
    assert.match(await project.fails("pulumi", "preview"), expected);
    return [];
  }
  const unlisted = ["Machine", "Guest", ...UNLISTED];
  const real = (await project.changes()).filter((line) => !unlisted.includes(line.split(" ")[1]));
  const lines = changes.map(({ op, type, resource }: Change) => `${op} ${type.split(":").at(-1)} ${resource}`);
  assert.deepEqual({ lines: lines.sort(), refusals }, { lines: real, refusals: [] });
  assert.equal(real.length, expected, real.join("\n"));
  return real;
}
