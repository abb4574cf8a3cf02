import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ensureToolchain } from "../../cli/setup";
import { UsageError } from "../../common/errors";
import { ownConfig, readStackFile } from "../../components/config/stack-file";
import { Project, scratchFolder } from "../support/project";
import { fc } from "../support/property";

const madeOf = (parts: string[]) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 }).map((chosen) => chosen.join(""));

const words = "yes No on OFF y true True FALSE null Null ~ .inf .NaN = 1:20 190:20:30 3.11 0.5 -7 2024-01-02".split(
  " ",
);
const numeric = madeOf("0 1 7 9 10 _ . - + e x b o f : 2024-01-02 T10:00:00 Z 999999999".split(" "));
const awkward = madeOf([..."a1 :#-?,[]{}&*!|>'\"%@`\\/<é😀", "\\n", "\\t", "\\x41", "\n          ", "\n\n          "]);
const plain = fc.oneof(fc.constantFrom(...words), numeric, numeric, awkward);
const scalar = fc.oneof(
  { arbitrary: plain, weight: 3 },
  fc.tuple(fc.constantFrom("'", '"'), plain).map(([quote, text]) => quote + text + quote),
  fc.tuple(fc.constantFrom("!!str", "!!int", "!!float", "!!binary", "!unsafe"), plain).map((parts) => parts.join(" ")),
  fc.tuple(fc.constantFrom("|", "|-", ">", ">+"), plain).map(([style, text]) => `${style}\n          ${text}`),
);

/** Each puts two scalars into one key under `config`. Pulumi hands on a top-level scalar as text, and the rest as JSON. */
const places: ((a: string, b: string) => string)[] = [
  (a) => a,
  (a) => `\n    a: ${a}`,
  (a, b) => `[${a}, ${b}]`,
  (a, b) => `\n    - ${a}\n    - { k: ${b} }`,
  (a, b) => `\n    ${a}: 1\n    ${b}: 2`,
  (a, b) => `\n    a: &it ${a}\n    b: *it\n    c: ${b}`,
  (a, b) => `\n    a: &base { x: ${a}, y: 1 }\n    b: { y: ${b}, <<: [*base, { x: 2, z: 3 }] }`,
  (a) => `\n    secure: ${a}\n    port: 443`,
];

function isAccepted(text: string) {
  try {
    return readStackFile(text, "a.yaml").problems.length === 0;
  } catch (error) {
    assert.ok(error instanceof UsageError, String(error));
    return false;
  }
}

describe("one reading of the config", () => {
  const project = new Project("dev");
  let salt: string;
  const preview = ["pulumi", "preview", "--stack", "dev", "--non-interactive"] as const;

  before(async () => {
    const { bin, env } = await ensureToolchain(console.error);
    Object.assign(project.env, env, {
      PATH: [bin, process.env.PATH].filter(Boolean).join(":"),
      PULUMI_BACKEND_URL: `file://${scratchFolder()}`,
      PULUMI_CONFIG_PASSPHRASE: "test",
      HANDED: join(project.root, "handed.json"),
    });
    await project.run("pulumi", "stack", "init", "dev", "--non-interactive");
    // Without it Pulumi would save the file anew.
    [salt] = /^encryptionsalt: .*\n/m.exec(readFileSync(project.stackFile, "utf8")) ?? [""];
  });

  it("plain pulumi refuses the values that plan refuses, and repeats none", async () => {
    const config = "config:\n  okd-lab:adminPassword: 012345\n  okd-lab:machine: { cpus: 010 }\n";
    writeFileSync(project.stackFile, salt + config);
    const said = await project.fails(...preview);
    assert.match(said, /Pulumi\.dev\.yaml has 2 problems:\s+- adminPassword on line 3 .*quote it.*\s+- machine\.cpus/);
    assert.doesNotMatch(said, /12345|5349/);
  });

  it("Pulumi hands the program what plan has read, from a generated file of the greatest size", async () => {
    const entries = fc
      .sample(fc.tuple(fc.constantFrom(...places), scalar, scalar), 2000)
      .map(([place, a, b], index) => `  okd-lab:k${index}: ${place(a, b)}\n`);
    const accepted = entries.filter((entry) => isAccepted(`config:\n${entry}  okd-lab:next: 1\n`));
    assert.ok(accepted.length > 800 && accepted.length < 1800, `${accepted.length} of 2000 were accepted`);

    const padded = (length: number) => `${salt}config:\n${accepted.join("")}  okd-lab:pad: x${"x".repeat(length)}\n`;
    let length = 0;
    for (let step = 2 ** 16; step >= 64; step /= 2) if (isAccepted(padded(length + step))) length += step;
    writeFileSync(project.stackFile, padded(length));
    project.useProgram("test/engine/programs/config.ts");
    await project.run(...preview);

    const handed = readFileSync(project.env.HANDED ?? "", "utf8");
    assert.ok(Buffer.byteLength(handed) > 110 * 1024, "the limit is close to the real one");
    const theirs = ownConfig(JSON.parse(handed)).raw;
    const ours = readStackFile(padded(length), "a.yaml").raw;
    assert.deepEqual(Object.keys(theirs), Object.keys(ours));
    for (const [key, value] of Object.entries(ours)) {
      const entry = entries[Number(key.slice(1))];
      if (typeof value === "object") assert.deepEqual(JSON.parse(String(theirs[key])), value, entry);
      else assert.equal(theirs[key], String(value), entry);
    }
  });
});
