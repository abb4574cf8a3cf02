import assert from "node:assert/strict";
import { ensureToolchain } from "../../cli/setup";
import { warnOfPluginsOnPath } from "../../cli/setup/official";
import { OLDEST_PULUMI } from "../../cli/setup/version";
import { useFileServer, writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

describe("a Pulumi of the user's own", () => {
  useFileServer();
  const path = process.env.PATH;
  let said: string[];
  const say = (line: string) => void said.push(line);
  const putOnPath = (files: Record<string, string>) =>
    (process.env.PATH = `${writeFiles(scratchFolder(), files)}:${path}`);
  const withVersion = (version: string) => {
    putOnPath({ pulumi: `#!/bin/sh\n[ "$1" = version ] && echo '${version}'\n` });
    return ensureToolchain(say);
  };
  beforeEach(() => {
    said = [];
    for (const name of ["OKD_LAB_TOOLCHAIN", "PULUMI_NODEJS_TRANSPILE_ONLY", "PULUMI_IGNORE_AMBIENT_PLUGINS"])
      process.env[name] = "";
  });

  it("is used with a warning when it is too old, with both versions and the way out", async () => {
    for (const version of ["3.157.9", "3.99.0", "2.200.0"]) {
      const message = new RegExp(`/pulumi is Pulumi ${version}, and .* rebuild needs ${OLDEST_PULUMI} .*\nUpgrade it`);
      assert.equal((await withVersion(`v${version}`)).origin, "user");
      assert.match(said.join(), message);
    }
  });

  it("is used from the oldest version on", async () => {
    for (const version of [`v${OLDEST_PULUMI}`, "3.248.0", "v3.1000.0-alpha.x1", "v4.0.0"])
      assert.equal((await withVersion(version)).origin, "user");
    assert.deepEqual(said, []);
  });

  it("is used with a warning when it tells no version", async () => {
    assert.equal((await withVersion("")).origin, "user");
    assert.match(said.join(), /warning: .* does not tell its version/);
  });

  it("does not type-check the program, unless the user asks for that", async () => {
    assert.deepEqual((await withVersion("v3.248.0")).env, { PULUMI_NODEJS_TRANSPILE_ONLY: "true" });
    process.env.PULUMI_NODEJS_TRANSPILE_ONLY = "false";
    assert.deepEqual((await withVersion("v3.248.0")).env, { PULUMI_NODEJS_TRANSPILE_ONLY: "false" });
  });

  it("gets a warning for a plugin on the PATH, unless it is told to ignore those", () => {
    putOnPath({ "pulumi-resource-kubernetes": "" });
    warnOfPluginsOnPath(say);
    assert.match(said.join(), /pulumi-resource-kubernetes in place of its kubernetes plugin 3\.30\.2/);
    said = [];
    process.env.PULUMI_IGNORE_AMBIENT_PLUGINS = "true";
    warnOfPluginsOnPath(say);
    assert.deepEqual(said, []);
  });
});
