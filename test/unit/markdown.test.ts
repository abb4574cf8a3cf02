import assert from "node:assert/strict";
import { LIMIT_BYTES, markdown } from "../../cli/diff/markdown";
import type { Effect } from "../../cli/diff/steps";
import { awkwardText, fc } from "../support/property";

const change = (resource: string) => ({ resource, type: "Domain", op: "update" as const, node: "a", losesData: false });

/** What is left once code blocks and spans are taken out, as CommonMark delimits them. */
const outsideCode = (text: string) =>
  text.replace(/^(`{3,})\w*\n[^]*?^\1`*$/gm, "").replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "");

describe("a pull request's comment", () => {
  it("keeps the project's text as text, wherever it stands", () => {
    const render = (text: string) => {
      const effect = {
        headlines: [text],
        refusals: [text],
        changes: [change(text)],
        patches: [{ title: text, patch: text }],
      };
      return markdown(text, [
        { stack: text, effect },
        { stack: "b", note: text, failed: true },
      ]);
    };
    const markup = (text: string) =>
      outsideCode(render(text))
        .replace(/&#\d+;/g, "")
        .replace(/[^<>*`|[\]@#]/g, "");
    const hostile = fc.tuple(awkwardText, fc.constantFrom("\n```\n", "</details>", "@team", "[a](b)"), awkwardText);
    fc.assert(fc.property(hostile, (parts) => assert.equal(markup(`a${parts.join("")}`), markup("a"))));
  });

  it("fits GitHub's limit, keeps every stack's headlines, and says what it left out", () => {
    const effect: Effect = {
      refusals: [],
      headlines: ["node02 loses its disk"],
      changes: Array.from({ length: 3000 }, (_, index) => change(`é-${index}`)),
      patches: [{ title: "inventory", patch: "+é\n".repeat(50_000) }],
    };
    const text = markdown(
      "main",
      ["a", "b", "c"].map((stack) => ({ stack, effect })),
    );
    assert.ok(Buffer.byteLength(text) <= LIMIT_BYTES && LIMIT_BYTES < 65_000);
    assert.deepEqual([text.match(/loses its disk/g)?.length, text.match(/more entries do not fit/g)?.length], [3, 3]);
  });
});
