import assert from "node:assert/strict";
import { restartWatcher, unhealthy } from "../../provider/health/cluster";
import { warningsOf } from "../../provider/health/status";

const BEGAN = Date.parse("2026-01-01T12:00:00Z");
const ALL = { began: BEGAN, pods: "all" } as const;
const BOOTED = { began: BEGAN, pods: "on booted nodes" } as const;
const READY = [{ type: "Ready", status: "True" }];
const vitals = (bootedAt: number) => ({ skewSeconds: 0, bootedAt, bootId: "new", certificates: [] });
const node = (bootID: string) => ({ metadata: { name: "a" }, status: { conditions: READY, nodeInfo: { bootID } } });
const pod = (startedAt: string, more = {}) => ({
  metadata: { name: "dns", uid: "" },
  spec: { nodeName: "a" },
  status: { conditions: READY, containerStatuses: [{ state: { running: { startedAt } } }], ...more },
});

describe("a cluster's health after a start", () => {
  const [booted, resumed] = [BEGAN + 5000, BEGAN - 60_000].map((at) => new Map([["a", vitals(at)]]));
  const [old, fresh] = ["2026-01-01T11:00:00Z", "2026-01-01T12:01:00Z"];
  const cases: [string, Parameters<typeof unhealthy>, string[]][] = [
    ["is not what the API remembers of a node", [["a"], [node("old")], [], booted, ALL], ["a"]],
    ["nor of a pod", [["a"], [node("new")], [pod(old)], booted, ALL], ["the pod dns"]],
    ["needs a node that answers over SSH", [["a"], [node("new")], [], new Map(), ALL], ["a"]],
    ["is there once both are new", [["a"], [node("new")], [pod(fresh)], booted, ALL], []],
    ["keeps the old pods of a resumed node", [["a"], [node("new")], [pod(old)], resumed, ALL], []],
    ["does without a pod that has ended", [["a"], [node("new")], [pod(old, { phase: "Failed" })], booted, ALL], []],
    [
      "waits for any pod in a start",
      [["a"], [node("new")], [pod(old, { conditions: [] })], resumed, ALL],
      ["the pod dns"],
    ],
    [
      "but in an up only on a node that has booted",
      [["a"], [node("new")], [pod(old, { conditions: [] })], resumed, BOOTED],
      [],
    ],
    ["where it does wait", [["a"], [node("new")], [pod(old)], booted, BOOTED], ["the pod dns"]],
  ];
  for (const [rule, given, expected] of cases) it(rule, () => assert.deepEqual(unhealthy(...given), expected));

  it("asks a node again once for each boot that is not the one it has told of", () => {
    const restarted = restartWatcher(booted);
    const asked = ["old", "old", "new", "newer", "newer"].map((boot) => restarted([node(boot)]));
    assert.deepEqual(asked, [["a"], [], [], ["a"], []]);
  });

  it("has a warning for a wrong clock, and from 30 days before a certificate's end", () => {
    const certificates = [31, 29, -1].map((days) => ({
      path: `${days}`,
      expires: new Date(Date.now() + days * 86_400_000),
    }));
    const said = warningsOf({ ...vitals(0), skewSeconds: -11, certificates }, "Renew.").join("\n");
    assert.match(said, /^Its clock is 11 seconds behind.*lab start.*\n29 expires on .*Renew\.\n-1 expired on [^\n]*$/);
  });
});
