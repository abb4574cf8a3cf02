import assert from "node:assert/strict";
import { readState, survivors } from "../../cli/state";

describe("a rebuild of one Lab", () => {
  it("takes what lives in its cluster, and keeps the rest of the user's program", () => {
    const resources = [
      { urn: "stack", type: "pulumi:pulumi:Stack" },
      { urn: "one", type: "okd-lab:index:Lab", parent: "stack" },
      { urn: "two", type: "okd-lab:index:Lab", parent: "stack" },
      { urn: "one::machine", type: "okd-lab:index:Machine", parent: "one" },
      {
        urn: "one::disk",
        type: "okd-lab:index:Volume",
        parent: "one::machine",
        custom: true,
        inputs: { stem: "a", backing: "b" },
      },
      { urn: "one::provider", type: "pulumi:providers:kubernetes", parent: "one" },
      { urn: "namespace", type: "kubernetes:core/v1:Namespace", parent: "stack", provider: "one::provider::id" },
      { urn: "record", type: "dns:index:Record", parent: "stack", dependencies: ["namespace"] },
      { urn: "bucket", type: "cloud:index:Bucket", parent: "stack" },
    ];
    const state = readState(JSON.stringify({ deployment: { resources } }));
    assert.deepEqual(
      state.resources.map(({ urn, labUrn }) => [urn, labUrn]),
      [["one::disk", "one"]],
    );
    assert.deepEqual(survivors(state, ["one"]), ["stack", "two", "bucket"]);
  });
});

describe("an exported state", () => {
  it("gives secrets in plain, and a user's key plaintext as it is", () => {
    const signature = { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270" };
    const variables = { ldap: { plaintext: "not JSON" }, other: { plaintext: "1" } };
    const inputs = { variables, hidden: { ...signature, plaintext: JSON.stringify(variables) } };
    const resources = [{ urn: "install", type: "okd-lab:index:Playbook", inputs }];
    const state = readState(JSON.stringify({ deployment: { resources } }));
    assert.deepEqual(state.inputs, [{ variables, hidden: variables }]);
  });
});
