import * as pulumi from "@pulumi/pulumi";
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";
import rebuild from "../../cli/commands/rebuild";
import { readDecrypted } from "../../cli/config";
import { privateValues } from "../../cli/private-values";
import { Pulumi } from "../../cli/pulumi";
import { machineIn, readState } from "../../cli/state";
import { redacting } from "../../common/redact";
import { refuseBuiltPlugins } from "../../components/built-plugins";
import { blueprint } from "../../components/distributions";
import { statusOf } from "../../provider/health/status";
import { run } from "../../provider/host/run";
import { REBUILD_VARIABLE } from "../../provider/resources/preflight";
import { scratchFolder } from "../support/project";

const { _setIsDryRun: setIsDryRun } = pulumi.runtime as unknown as { _setIsDryRun(is: boolean): void };
const stateOf = (resources: object[]) => readState(JSON.stringify({ deployment: { resources } }));
const resource = (type: string, parent: string, inputs: object, outputs = {}) => ({
  urn: `${parent}/${type}`,
  type: `okd-lab:index:${type}`,
  custom: true,
  parent,
  inputs,
  outputs,
});

describe("a command", () => {
  let saved: NodeJS.ProcessEnv;
  let folder: string;
  const withConfig = (config: object) => {
    writeFileSync(join(folder, "stack.yaml"), JSON.stringify({ config }));
    return { stack: "dev", args: [], from: folder, config: join(folder, "stack.yaml") };
  };
  beforeEach(() => {
    [saved, folder] = [{ ...process.env }, scratchFolder()];
    for (const name of Object.keys(saved)) if (/_proxy$/i.test(name)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, { OKD_LAB_HOME: join(folder, "home"), OKD_LAB_CACHE: join(folder, "cache") });
  });
  afterEach(() => {
    mock.restoreAll();
    setIsDryRun(false);
    for (const name of Object.keys(process.env)) if (!(name in saved)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, saved);
  });

  describe("that rebuilds OKD with the Pulumi built from source", () => {
    it("asks for the official one, and refuses before its question", async () => {
      const opened = mock.method(Pulumi, "for", async () => ({
        toolchain: { origin: "built" },
        backend: async () => `file://${folder}`,
        state: async () => stateOf([resource("Pool", "lab", {})]),
      }));
      await assert.rejects(rebuild(withConfig({})), /needs Pulumi's official release/);
      assert.equal(opened.mock.calls[0].arguments[1], true);
    });

    it("is refused by a program of the user's own in the preview that comes first, and in no other", () => {
      setIsDryRun(true);
      Object.assign(process.env, { PULUMI_HOME: folder, OKD_LAB_BUILT_PULUMI_HOME: folder });
      const okd = blueprint({}, "The test");
      assert.doesNotThrow(() => refuseBuiltPlugins(okd));
      process.env[REBUILD_VARIABLE] = "lab";
      assert.throws(() => refuseBuiltPlugins(okd), /needs Pulumi's official release/);
    });
  });

  it("sets Pulumi up through a plain proxy.url, and never through the stand-in for an encrypted one", async () => {
    mock.method(Pulumi, "for", async () => {
      throw new Error(await run("sh", ["-c", 'printf "through <%s>" "$HTTPS_PROXY"']));
    });
    const secure = { secure: "v1:a:b" };
    const read = (proxy: object) => readDecrypted(withConfig({ "okd-lab:proxy": proxy, "okd-lab:domain": secure }));
    await assert.rejects(read({ url: "proxy.test:3128" }), /through <http:\/\/proxy\.test:3128>/);
    await assert.rejects(read({ url: "proxy.test:3128", caFile: secure }), /through <http:\/\/proxy\.test:3128>/);
    await assert.rejects(read({ url: secure }), /through <>/);
  });

  const url = "http://corp-proxy.test:3128";
  const records = {
    "a Guest's record": resource("Guest", "lab", {}, { proxy: { url } }),
    "a script of version 0.1.0": resource("Script", "lab", { script: `set -e\nPROXY='${url}'\nNO_PROXY=a\n` }),
  };
  for (const [where, recorded] of Object.entries(records)) {
    it(`hides the proxy in ${where} from a shell that has none`, async () => {
      const hide = redacting(await privateValues(withConfig({}), undefined, stateOf([recorded])));
      assert.equal(hide(`Using ${url} now`), "Using [secret] now");
    });
  }

  it("tells two Labs with the same host names apart", async () => {
    const machine = { node: "m", fqdn: "m.lab.test", uri: "test:///default", owner: "a" };
    const state = stateOf([
      ...["one", "two"].flatMap((lab) => [
        { urn: lab, type: "okd-lab:index:Lab" },
        resource("Domain", lab, { ...machine, name: `${lab}-m` }),
      ]),
      resource("Login", "one", { api: {}, login: {} }),
    ]);
    writeFileSync(join(folder, "virsh"), "#!/bin/sh\necho '<domain/>'\n", { mode: 0o755 });
    process.env.PATH = `${folder}:${process.env.PATH}`;
    const { nodes, api } = await statusOf(state.labs);
    assert.deepEqual(
      nodes.map(({ name, power }) => `${name} ${power}`),
      ["one-m gone", "two-m gone"],
    );
    assert.match(api, /^off; not there yet/);
    assert.equal(machineIn(state, "dev", "two-m").name, "two-m");
  });
});
