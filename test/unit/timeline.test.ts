import assert from "node:assert/strict";
import { label, slowest, timelineOf } from "../../cli/timeline/steps";
import { timelineSvg } from "../../cli/timeline/svg";
import { texts } from "../../provider/libvirt/xml";

const urn = (name: string) =>
  `urn:pulumi:dev::okd-lab::okd-lab:index:${/^lab-[a-z]\d*$/.test(name) ? "Power" : "Step"}::${name}`;
const step = (
  name: string,
  start: number,
  end: number,
  { op = "create", ending = "resOutputsEvent", planning = false } = {},
) => {
  const event = { metadata: { op, urn: urn(name), type: urn(name).split("::")[2], new: { custom: true } }, planning };
  return [
    { timestamp: 100 + start, resourcePreEvent: event },
    { timestamp: 100 + end, [ending]: event },
  ];
};
const logOf = (steps: object[][]) => steps.flatMap((events) => events.map((each) => JSON.stringify(each))).join("\n");

describe("the timeline", () => {
  const events = [
    step("lab-previewed", 0, 1, { planning: true }),
    step("lab-pool", 1, 2),
    step("lab-image", 2, 2, { op: "same" }),
    step("lab-a", 2, 50),
    step("lab-a1", 2, 70),
    step("lab-a-preload", 50, 95),
    step("lab-a1-preload", 70, 80),
    step("lab-<install>", 95, 200, { ending: "resOpFailedEvent" }),
  ];
  const needs = Object.entries({
    image: ["pool"],
    a: ["image"],
    a1: ["image"],
    "a-preload": ["a"],
    "a1-preload": ["a1"],
    "<install>": ["a-preload", "a1-preload"],
  }).map(([name, needed]): [string, string[]] => [urn(`lab-${name}`), needed.map((each) => urn(`lab-${each}`))]);
  const log = `${logOf(events)}\n{"timestamp":300,"resOutputsEvent":{"cut`;
  const timeline = timelineOf(log, 100_000, needs, ["a", "a1"]);

  it("has the steps that ran, with their nodes, and the slowest first", () => {
    assert.equal(timeline.steps.length, 6);
    assert.equal(slowest(timeline), "<install> 1m45s, a1 boot 1m08s, a boot 48s, a preload 45s");
  });

  it("has as its critical path what each step waited for longest, and not the slowest boot", () => {
    assert.deepEqual(timeline.steps.filter(({ critical }) => critical).map(label), [
      "pool",
      "a boot",
      "a preload",
      "<install>",
    ]);
  });

  it("ends a replacement when it is made, whether its original is deleted before or at the end of the run", () => {
    const rebuild = [
      step("lab-a-disk", 0, 1, { op: "create-replacement" }),
      step("lab-a", 1, 2, { op: "delete-replaced" }),
      step("lab-a", 2, 50, { op: "create-replacement" }),
      step("lab-a-disk", 200, 201, { op: "delete-replaced" }),
    ];
    assert.equal(slowest(timelineOf(logOf(rebuild), 100_000, [], ["a"])), "a boot 49s, a disk 1s");
  });

  it("is drawn with that path and a failure marked, and names as text", () => {
    const svg = timelineSvg(timeline);
    assert.deepEqual(texts(svg, "svg/g/$font-weight").length, 4);
    assert.deepEqual(texts(svg, "svg/g/text").slice(-2), ["<install>", "1m45s, failed"]);
  });
});
