import assert from "node:assert/strict";
import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { parse } from "yaml";
import { readState } from "../../cli/state";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { comingLosses } from "../../components/recorded";
import { usersOf } from "../../components/users/planned";
import { signerFor } from "../../provider/kube/client-certificates";
import { reveal } from "../../provider/wire";
import { register } from "../support/mocks";
import { scratchFolder } from "../support/project";

const planned = (users: unknown) => usersOf(blueprint({ users }, "test").plan);

async function resources(raw: RawConfig) {
  return (await register(raw)).all.map(({ name, type, inputs }) => ({ name, type, inputs: reveal(inputs) }));
}

describe("users", () => {
  it("are numbered, and get a project unless told otherwise", () => {
    assert.deepEqual(
      planned({ student: { count: 2 }, reviewer: { project: false }, "Team.Lead": null, none: { count: 0 } }),
      [
        { name: "Team.Lead", project: "team-lead" },
        { name: "reviewer" },
        { name: "student01", project: "student01" },
        { name: "student02", project: "student02" },
      ],
    );
  });

  it("keep their names when the count passes 99", () => {
    const more = planned({ student: { count: 100 } });
    assert.deepEqual(more.slice(0, 99), planned({ student: { count: 99 } }));
    assert.equal(more[99].name, "student100");
  });

  const refused: [unknown, RegExp][] = [
    [{ admin: {} }, /users\.admin gives the name admin, which is the admin's/],
    [{ student: { count: 2 }, student02: {} }, /users\.student02 gives the name student02, which another entry/],
    [{ "a.b": {}, "a-b": {} }, /would get the project a-b, which is that of a\.b/],
    [{ "kube-system": {} }, /project kube-system, which is the cluster's own/],
    [{ default: {} }, /project default, which is the cluster's own/],
    [{ "system:admin": { project: false } }, /is not a usable user name/],
    [{ "=cmd": {} }, /is not a usable user name/],
    [{ tail_: {} }, /must end in a letter or a digit/],
    [{ a: { count: 1500 }, b: { count: 1500 } }, /3000 users, over the limit of 2000/],
    [{ student: { cuont: 2 } }, /Did you mean count\?/],
    [["one", "two"], /must be a map from names to settings/],
  ];
  for (const [users, message] of refused)
    it(`refuse ${JSON.stringify(users)}`, () => assert.throws(() => planned(users), message));

  it("refuse the variables that would take or erase their passwords", () => {
    const withVariables = (variables: object) => () =>
      blueprint({ users: { one: {} }, install: { variables } }, "test");
    assert.throws(withVariables({ openshift_master_manage_htpasswd: true }), /erase the passwords of the key users/);
    const hash = `{SHA}${"A".repeat(27)}=`;
    assert.throws(withVariables({ openshift_master_htpasswd_users: { one: hash } }), /an htpasswd variable gives too/);
  });

  it("change nothing else of a lab, and go with the loss of their project", async () => {
    const [without, withOne] = [await resources({}), await resources({ users: { one: {} } })];
    const isAdded = ({ name }: { name: string }) => /^lab-(logins|passwords|project-one)$/.test(name);
    const byName = (all: typeof without) => new Map(all.map((each) => [each.type + each.name, each.inputs]));
    assert.deepEqual(byName(withOne.filter((each) => !isAdded(each))), byName(without));
    assert.equal(withOne.filter(isAdded).length, 3);
    const loss = ["the project one is deleted, with all that is in it"];
    assert.deepEqual(comingLosses(withOne, without), loss);
    assert.deepEqual(comingLosses(withOne, await resources({ users: { one: { project: false } } })), loss);
  });

  it("have their passwords stored on every master, as a secret", async () => {
    const nodes = { m1: { role: "master" }, m2: { role: "master" }, m3: { role: "master" }, lb: { role: "lb" } };
    const inputs = (await register({ nodes, users: { one: {} } })).found.get("lab-passwords")?.inputs ?? {};
    const { script, targets } = reveal(inputs) as { script: string; targets: { node: string }[] };
    assert.deepEqual(
      targets.map(({ node }) => node),
      ["m1", "m2", "m3"],
    );
    assert.match(script, /one:\$2y\$05\$/);
    assert.notEqual(typeof inputs.script, "string");
  });

  it("are read back from the state, with a kubeconfig that starts in their project", async () => {
    const generated = { one: { password: "word", certificate: "C", key: "K" } };
    const stored = (await resources({ users: { one: {} } })).map((each) => ({
      ...each,
      urn: each.name,
      custom: true,
      parent: "lab",
      outputs: { generated },
    }));
    const state = readState(
      JSON.stringify({ deployment: { resources: [{ urn: "lab", type: "okd-lab:index:Lab" }, ...stored] } }),
    );
    const { password, kubeconfig } = state.labs[0].users.one;
    assert.equal(password, "word");
    assert.equal(parse(kubeconfig).contexts[0].context.namespace, "one");
    assert.ok(state.passwords.includes("word"), "Logs and archives hide it.");
  });

  for (const key of ["genrsa -traditional 2048", "ecparam -name prime256v1 -genkey -noout"]) {
    it(`get a client certificate that OpenSSL accepts, from a CA made by ${key.split(" ")[0]}`, async () => {
      const cwd = scratchFolder();
      await execa(
        "sh",
        ["-c", `openssl ${key} >ca.key && openssl req -x509 -key ca.key -subj /CN=signer@1 -out ca.crt`],
        { cwd },
      );
      const printed = ["ca.crt", "ca.key"].map((name) => readFileSync(join(cwd, name), "utf8")).join("");
      const own = await (await signerFor(printed, printed))("one@example.test");
      await execa("openssl", ["verify", "-purpose", "sslclient", "-CAfile", "ca.crt"], { cwd, input: own.certificate });
      const certificate = new X509Certificate(own.certificate);
      assert.equal(certificate.subject, "CN=one@example.test");
      assert.ok(certificate.checkPrivateKey(createPrivateKey(own.key)));
    });
  }
});
