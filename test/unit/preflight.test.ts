import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { readFolder } from "../../components/distributions/files";
import { requirementsOf } from "../../components/distributions/requirements";
import { diagnose } from "../../provider/diagnose";
import { CAUSES } from "../../provider/diagnose/causes";
import { runHostChecks } from "../../provider/preflight";
import { judgeCapacity } from "../../provider/preflight/capacity";
import { type CheckResult, fault, resultLine } from "../../provider/preflight/results";
import { askSources } from "../../provider/preflight/sources";
import { judgeRanges } from "../../provider/preflight/subnet";

const requirements = (raw: RawConfig = {}) => requirementsOf(blueprint(raw, "test"), "lab");
const faults = (found: CheckResult[]) =>
  found.flatMap(({ status, check }) => (status === "ok" ? [] : `${status} ${check}`));

describe("the preflight", () => {
  const roomy = { cpus: 8, freeMiB: 32 * 1024, freeGiB: 200, storedGiB: 0 };
  const built = new Map(requirements().machines.map(({ domain }) => [domain, 8192]));
  const laptop = { cpus: 2, freeMiB: 12 * 1024, freeGiB: 20 };
  const cases: [string, RawConfig, object, string[], Map<string, number>?][] = [
    ["a roomy host", {}, {}, []],
    ["a small shortfall of memory", {}, { freeMiB: 22 * 1024 }, ["warning memory"]],
    ["a laptop", {}, laptop, ["failed memory", "warning processors", "failed disk"]],
    ["one that may try", { allowUndersized: true }, { freeMiB: 1, freeGiB: 1 }, ["warning memory", "warning disk"]],
    ["a host that the lab itself has filled", {}, { freeMiB: 1, freeGiB: 1 }, [], built],
    ["growth on that host", { machine: { memory: "16G" } }, { freeMiB: 1024 }, ["failed memory"], built],
    ["a disk that had room until the guest image was stored", {}, { freeGiB: 26, storedGiB: 5 }, []],
    ["one that never had", {}, { freeGiB: 24, storedGiB: 5 }, ["failed disk"]],
    ["a new node beside full ones", {}, { freeGiB: 9, storedGiB: 20 }, ["failed disk"], new Map([...built].slice(1))],
    ["further disks that fit", { nodes: { master01: { role: "master", disks: ["90G", "90G"] } } }, {}, []],
    [
      "some that would not when full",
      { nodes: { master01: { role: "master", disks: ["99G", "99G"] } } },
      {},
      ["warning disk"],
    ],
    ["a disk of unknown size", {}, { freeGiB: undefined }, []],
  ];
  for (const [name, raw, has, expected, made = new Map()] of cases) {
    it(`judges ${name}`, () =>
      assert.deepEqual(faults(judgeCapacity(requirements(raw), { ...roomy, ...has }, made)), expected));
  }

  const routes = {
    "192.168.123.0/24 wlan0": ["failed subnet"],
    "192.168.0.0/16 tun0": ["warning subnet"],
    "10.130.0.0/16 tun0": ["warning subnet"],
    "128.0.0.0/1 tun0": [],
    "172.17.0.0/16 docker0": [],
    "192.168.122.0/24 virbr0": [],
  };
  for (const [route, expected] of Object.entries(routes)) {
    it(`judges the route ${route}`, () => {
      const [range, device] = route.split(" ");
      assert.deepEqual(faults(judgeRanges(requirements(), [{ range, kind: "interface", name: device }])), expected);
    });
  }

  const nothing = { ...requirements(), machines: [], artefacts: [], images: [], mirrors: [] };

  it("tells by a field that a program is missing", async () => {
    const [result] = await runHostChecks({ ...nothing, programs: ["no-such-program"] }, { patient: false });
    assert.deepEqual([result.status, result.lacksProgram], ["failed", true]);
  });

  it("tells by a field that a source has not answered in time", async () => {
    const silent = createServer((client) => client.on("error", () => undefined).resume());
    await once(silent.listen(0, "127.0.0.1"), "listening");
    const mirrors = [`http://127.0.0.1:${(silent.address() as AddressInfo).port}/`];
    const [result] = await askSources({ ...nothing, mirrors }, true, 0.3).finally(() => silent.close());
    assert.equal(result.timedOut, true);
  });

  it("uses only causes that the diagnosis has, in lines that it reads back", () => {
    const scripts = Object.values(readFolder("components/distributions")).join("\n");
    const used = [...scripts.matchAll(/^check (?:"[^"]+"|\w+) (\S+)|echo "(?:warning: )?\[([a-z-]+)\] /gm)].map(
      (found) => found[1] ?? found[2],
    );
    assert.ok(used.length > 15);
    for (const cause of used) {
      assert.ok(cause in CAUSES, cause);
      assert.equal(
        diagnose(`error: no\n  ${resultLine({ ...fault("a", cause, "said"), node: "node01" })}`).cause,
        cause,
      );
    }
  });
});
