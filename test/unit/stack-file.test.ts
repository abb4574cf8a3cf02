import assert from "node:assert/strict";
import { ConfigError, UsageError } from "../../common/errors";
import {
  MOST_BYTES,
  ownConfig,
  projectProblems,
  readStackFile,
  stackFileText,
} from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";
import { ansibleYaml } from "../../components/distributions/inventory";

const file = (...lines: string[]) => ["config:", ...lines.map((line) => `  ${line}`), ""].join("\n");
const withVariables = (...lines: string[]) =>
  file("okd-lab:install:", "  variables:", ...lines.map((line) => `    ${line}`));

function problems(text: string) {
  try {
    plan(text);
    return [];
  } catch (error) {
    assert.ok(error instanceof ConfigError, String(error));
    return error.problems.map(({ key, message }) => `${key} ${message}`);
  }
}

function plan(text: string) {
  const { raw, problems: found } = readStackFile(text, "a.yaml");
  return blueprint(raw, "a.yaml", found).plan;
}

function assertRefused(text: string, expected: RegExp) {
  const found = problems(text);
  assert.equal(found.length, 1, found.join("\n").slice(0, 1000));
  assert.match(found[0], expected);
  return found[0];
}

describe("a stack file's values", () => {
  const ambiguous = ["0644", "2024-01-02", "1_000", "0b101", "3.10", "12345678901234567890", "1.0", "0x1F", "0o17"];
  for (const typed of [...ambiguous, "1e3", "+1", "-0", ".5", ".inf", ".NaN", "089", "2024-01-02T10:00:00Z"]) {
    it(`refuses ${typed} without quotes, and keeps it with them`, () => {
      const said = assertRefused(
        withVariables(`a: [{ b: ${typed} }]`),
        /^install\.variables\.a\.0\.b on line 4 .*quote it/,
      );
      assert.ok(!said.includes(typed));
      const kept = plan(withVariables(`a: "${typed}"`, `b: !!str ${typed}`)).install.variables;
      assert.deepEqual(kept, { a: typed, b: typed });
    });
  }

  it("keeps what every parser reads alike, and what only YAML 1.1 would change", () => {
    const texts = ["yes", "No", "on", "OFF", "1:20", "3.2.13", "10.0.0.1", "8G", "2024-01-02-old", "0xZ", "_1"];
    const { variables } = plan(withVariables(`a: [${texts.join(", ")}]`, "b: [0, -7, 3.11, True, false, ~]")).install;
    assert.deepEqual(variables, { a: texts, b: [0, -7, 3.11, true, false, null] });
  });

  const refused: [string, RegExp][] = [
    [file("okd-lab:adminPassword: 012345"), /^adminPassword on line 2 would be read as a number.*quote it/],
    [file("okd-lab:adminPassword: TRUE"), /^adminPassword .*switch.*quote it/],
    [file("okd-lab:install: { variables: { oreg_auth_password: TRUE } }"), /oreg_auth_password .*switch.*quote it/],
    [file("okd-lab:install: { variables: { oreg_auth_password: {hush} } }"), /oreg_auth_password .*bracket.*quote it/],
    [file("okd-lab:adminPassword: {hush}"), /^adminPassword .*bracket.*quote it/],
    [file("okd-lab:adminPassword: #hush"), /^adminPassword is "", but must be from 1 to 72 bytes/],
    [file("okd-lab:adminPassword: !hush"), /^adminPassword .*YAML tag/],
    [file("okd-lab:machine: { cpus: 010 }"), /^machine\.cpus .*shortest decimal form/],
    [file("machine: { cpus: 0x4 }"), /^machine\.cpus .*shortest decimal form/],
    [file("okd-lab:nodes: { m: { role: master }, 010: {} }"), /^nodes\.010 .*quote it/],
    [file("okd-lab:nodes: { m: { role: master }, a:, b: {} }"), /^nodes\.a .*no space after its colon/],
    [file(`okd-lab:install: '{"variables": {"a": 3.10}}'`), /^install\.variables\.a .*quote it/],
    [
      file("other:mode: &mode 0644", "okd-lab:install: { variables: { a: *mode } }"),
      /^install\.variables\.a on line 2/,
    ],
    [withVariables("openshift_release: 3.10"), /^install\.variables\.openshift_release .*quote it/],
    [withVariables("a: !vault hush"), /^install\.variables\.a .*YAML tag/],
    [withVariables("a: { url: ldap://hush/x?uid }"), /^install\.variables\.a\.url .*quote it/],
    [withVariables('a: "\\nhush"'), /^install\.variables\.a .*starts with an empty line/],
    [withVariables('a: "http:\\/\\/hush"'), /^install\.variables\.a .*escape from JSON/],
    [withVariables("a: { null: 1 }"), /^install\.variables\.a\.null .*quote it/],
    [withVariables("tls: { secure: yes }"), /^install\.variables\.tls .*would try to decrypt it/],
  ];
  for (const [text, expected] of refused) {
    it(`refuses ${text.trim().split("\n").at(-1)?.trim()}`, () =>
      assert.doesNotMatch(assertRefused(text, expected), /hush|12345|5349/));
  }

  it("adds no line break to a block that ends with the file", () => {
    const text = withVariables("a: |", "  one", "b: |", "  two").trimEnd();
    assert.deepEqual(plan(text).install.variables, { a: "one\n", b: "two" });
  });

  it("hands Ansible as text what its own parser would take for something else", () => {
    assert.equal(
      ansibleYaml(["=", "<<", "yes", "1:20", "a\u2028b"]),
      '- "="\n- !unsafe <<\n- "yes"\n- "1:20"\n- "a\\u2028b"\n',
    );
  });

  it("leaves the values of other programs to them", () => assert.deepEqual(problems(file("aws:account: 012345")), []));

  it("takes a map for a secret only where Pulumi does", () => {
    const { variables } = plan(
      withVariables(
        "tls: { secure: true, port: 443 }",
        "a: { secure: true }",
        "b: { secure: 'v1:x:y' }",
        "plaintext: c",
      ),
    ).install;
    assert.match(String(variables.b), /^\[secret \w{8}\]$/);
    assert.deepEqual(
      { ...variables, b: 0 },
      { tls: { secure: true, port: 443 }, a: { secure: true }, b: 0, plaintext: "c" },
    );
  });

  it("counts a key with nothing after it as left out, also as Pulumi hands it on", () => {
    assert.deepEqual(readStackFile(file("okd-lab:addons:"), "a.yaml"), { raw: {}, problems: [] });
    assert.deepEqual(ownConfig({ "okd-lab:addons": "" }).raw, {});
  });

  it("lets a map's own keys win over merged ones, and an earlier merge over a later", () => {
    const text = withVariables("a: &a { x: 1, y: 1 }", "b: &b { y: 2, z: 2 }", "c: { x: 3, <<: [*a, *b] }");
    assert.deepEqual(plan(text).install.variables.c, { x: 3, y: 1, z: 2 });
  });

  it("refuses a setting in Pulumi.yaml, which only Pulumi would read", () => {
    const config = { "okd-lab:domain": { value: "a.test" }, adminUser: "me", nodes: { type: "object" }, own: 1 };
    assert.deepEqual(
      projectProblems(config, "mine").map(({ key }) => key),
      ["domain", "adminUser"],
    );
  });

  const invalid: [string, RegExp][] = [
    [withVariables("a: 1", "'a': 2"), /Map keys must be unique at line 5/],
    [withVariables("a: *hush"), /starts with \* needs quotes.* line 4/],
    [withVariables("a: {{ hush }}"), /starts with \{\{ needs quotes/],
    [withVariables("a: &a [*a]"), /inside its own anchor/],
    [withVariables("a: { <<: hush }"), /<< takes a map/],
    [withVariables(`a: ${"[".repeat(60)}${"]".repeat(60)}`), /nested more than 50 deep/],
    [withVariables("a: hush\u2028b"), /control character on line 4/],
    [withVariables('a: "\\hush"'), /not valid YAML.* line 4/],
    [withVariables("a:\u00a0hush", "b: 1"), /no-break space.* line 4/],
    [withVariables("a:\u00a0hush"), /no-break space.* line 4/],
    [withVariables("a\u00a0: hush"), /no-break space.* line 4/],
    [withVariables("a: hush\u00a0"), /no-break space.* line 4/],
    [withVariables("a: hush\u00a0# a comment"), /no-break space.* line 4/],
    [withVariables("a:", "  -\u00a0hush"), /no-break space.* line 5/],
    [withVariables("a:", "\u00a0\u00a0b: hush"), /no-break space.* line 5/],
    [`\`\`\`yaml\n${file("okd-lab:domain: a.test")}\`\`\``, /Markdown code fence.* line 1/],
    [withVariables("a: 1", "b", "  : hush"), /its colon must be on one line at line 5/],
    [withVariables("a: |hush"), /not valid YAML.* line 4/],
    [withVariables('a: "x"hush'), /not valid YAML.* line 4/],
    [withVariables("a: !hush!b c"), /not valid YAML.* line 4/],
  ];
  for (const [text, expected] of invalid) {
    it(`names the line of ${JSON.stringify(text.trim().split("\n").at(-1)?.trim().slice(0, 30))}`, () =>
      assert.throws(
        () => readStackFile(text, "a.yaml"),
        (error: Error) =>
          error instanceof UsageError && expected.test(error.message) && !error.message.includes("hush"),
      ));
  }

  it("keeps a no-break space between words, and anywhere in quotes", () => {
    const text = withVariables("a: two\u00a0words", 'b: "\u00a0"');
    const { a, b } = plan(text).install.variables;
    assert.deepEqual([a, b], ["two\u00a0words", "\u00a0"]);
  });

  it("refuses bytes that are not UTF-8", () => {
    const bytes = Buffer.from(file("okd-lab:adminPassword: caf\xe9"), "latin1");
    assert.throws(() => stackFileText(bytes, "a.yaml"), /Save it as UTF-8/);
  });
});

describe("a stack file's limits", () => {
  const nodes = (count: number) =>
    file(
      "okd-lab:nodes:",
      "  master01: { role: master, address: 192.168.123.2 }",
      "  node1: &worker { role: worker, cpus: 2, memory: 8GiB, disk: 40GiB, address: 192.168.123.3 }",
      ...Array.from(
        { length: count - 2 },
        (_, at) => `  node${at + 2}: { <<: *worker, address: 192.168.123.${at + 4} }`,
      ),
    );

  it("takes 119 nodes that share one anchor", () => {
    const aliases = Array.from({ length: 118 }, (_, at) => `  node${at + 3}: *worker`);
    const text = file("okd-lab:nodes:", "  master01: { role: master }", "  node2: &worker { cpus: 4 }", ...aliases);
    assert.equal(plan(text).nodes.filter(({ cpus }) => cpus === 4).length, 119);
  });

  it("takes 250 nodes, and refuses 251", () => {
    assert.equal(plan(nodes(250)).nodes.length, 250);
    assertRefused(nodes(251), /^nodes has 251 nodes, over the limit of 250/);
  });

  it("refuses aliases that multiply", () => {
    const levels = Array.from({ length: 12 }, (_, at) => `a${at + 1}: &a${at + 1} [${Array(9).fill(`*a${at}`)}]`);
    assert.throws(() => plan(withVariables("a0: &a0 laughter", ...levels)), /once its aliases are written out/);
  });

  it("refuses a variable of 140 KB, and takes one of 129 KB", () => {
    assertRefused(
      withVariables(`a: ${"x".repeat(140_000)}`),
      /^install brings the config to 137 KiB.*limit of 127 KiB/,
    );
    assert.deepEqual(problems(withVariables(`a: ${"x".repeat(129_000)}`)), []);
  });

  it("counts escapes, other programs' keys and encrypted values towards that limit", () => {
    assertRefused(withVariables(`a: ${"<".repeat(19_000)}`), /^install brings/);
    assertRefused(file(`other:key: ${"x".repeat(140_000)}`), /^other:key brings/);
    assertRefused(withVariables(`a: { secure: "v1:${"x".repeat(140_000)}" }`), /^install brings/);
  });

  it("refuses 65,000 variables", function () {
    this.timeout(0);
    const lines = Array.from({ length: 65_000 }, (_, at) => `      v${at}: 1\n`);
    assertRefused(withVariables() + lines.join(""), /^install brings .* over the limit of 127 KiB/);
  });

  it("takes a file of 1 MiB, and refuses one byte more", () => {
    const text = file("okd-lab:domain: a.test").padEnd(MOST_BYTES, "#");
    assert.equal(plan(stackFileText(Buffer.from(text), "a.yaml")).domain, "a.test");
    assert.throws(() => stackFileText(Buffer.from(`${text}#`), "a.yaml"), /over the limit of 1 MiB/);
  });
});
