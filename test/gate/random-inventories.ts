/** Random inventories that Ansible accepts, each as a map from a file's path to its text. */
import { awkwardText, fc } from "../support/property";

export type Tree = Record<string, string>;

const joined = (pieces: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(""));

const pythonString = fc
  .tuple(
    fc.constantFrom("", "", "u", "r", "U"),
    fc.constantFrom("'", '"', "'''"),
    joined([..."a é#{}=,'\"", "\\n", "\\\\", "\\'", "\\x41", "\\x4", "\\101", "\\u00e9", "\\d", "{{ a }}"], 4),
  )
  .map(([prefix, quote, body]) => prefix + quote + body + quote);
const pythonNumber = joined([..."0179._-+ ", "0x1F", "0o7", "0b1", "e1", "E-2"], 4);
const pythonWord = fc.constantFrom("True", "False", "None", "true", "yes", "Trueish", "v3.11", "10Gi", "-(1)", "-True");

const { literal } = fc.letrec<{ literal: string; items: string; pairs: string }>((tie) => ({
  literal: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(pythonString, pythonNumber, pythonWord, fc.integer().map(String), fc.constant("'a' \"b\"")),
    tie("items").map((items) => `[${items}]`),
    tie("items").map((items) => `( ${items})`),
    tie("pairs").map((pairs) => `{${pairs}}`),
  ),
  items: fc
    .tuple(fc.array(tie("literal"), { maxLength: 3 }), fc.constantFrom("", "", ","))
    .map(([items, end]) => items.join(", ") + end),
  pairs: fc
    .array(fc.tuple(fc.constantFrom("'a'", '"b c"', "'__proto__'"), tie("literal")), { maxLength: 3 })
    .map((pairs) => pairs.map(([key, value]) => `${key} : ${value}`).join(",")),
}));

/** ansible-inventory cannot print `...`, nor a set. */
export const iniValue = fc
  .oneof(
    { weight: 4, arbitrary: fc.tuple(literal, fc.constantFrom("", "", " # c", ",", " x")).map((all) => all.join("")) },
    awkwardText.map((text) => text.replace(/[\n{]/g, "")),
  )
  .filter((text) => !text.includes("..."));

/** A value as one word of a host's line, in each way of quoting. */
export const hostWord = fc
  .tuple(iniValue, fc.nat(2))
  .map(([text, way]) =>
    way === 0
      ? `"${text.replace(/["\\]/g, "\\$&")}"`
      : way === 1
        ? `'${text.replaceAll("'", `'"'"'`)}'`
        : text.replace(/[\s"'\\#]/g, "\\$&"),
  );

const yamlScalar = fc.oneof(
  // A dash alone starts a list, and PyYAML fails on a number without digits.
  joined([..."01789._-+", ":3", ":59", ":60", "0x1F", "0b1", "0o7", "e1", "e+1"], 4).filter(
    (text) => !/^(-|\._+(e\+\d+)?)$/.test(text),
  ),
  fc.constantFrom(..."yes No ON off y n True tRUE ~ null NULL None v3.11 98765432109876543210".split(" ")),
  fc.constantFrom("2019-03-01", "2019-3-1", "2019-03-01 1:02:03", "2019-3-1t01:02:03.40 -5", "2019-03-01T01:02:03Z"),
  fc.constantFrom("!!str 1", "!unsafe 1", "!unsafe '{{ a }}'", "'it''s'", "a b", "a#b"),
  awkwardText.map((text) => JSON.stringify(text)),
);
export const yamlValue = fc.oneof(
  { weight: 3, arbitrary: yamlScalar },
  fc
    .tuple(fc.constantFrom("|", "|-", "|+", ">", ">-", "!unsafe |"), fc.array(fc.constantFrom("b", "", " c", "# d")))
    .map(([style, lines]) => [style, "a", ...lines].join("\n     ").trimEnd()),
  fc
    .array(fc.constantFrom("1", "no", "a b", "!unsafe a", "{ k: 010 }"), { maxLength: 3 })
    .map((all) => `[${all.join(", ")}]`),
);

const GROUPS = ["OSEv3", "nodes", "masters", "Zone-b", "lb", "etcd"];
const PATTERNS = [
  ...["n1", "n2", "n[1:3]", "n[:4:2]:2200", "n[08:10].example.com", "r[a:c]-[1:2]", "r[y:B:2]", "n1:22", "n[3:1]"],
  ...["192.0.2.[1:2]:22", "2001:db8::1", "[2001:db8::2]:22", "odd_:22", "lb"],
];
const names = fc.subarray(["a", "b", "c", "d", "e"]);
const group = fc.record({
  hosts: fc.uniqueArray(fc.tuple(fc.constantFrom(...PATTERNS), names), { maxLength: 3, selector: ([name]) => name }),
  children: fc.subarray(GROUPS),
  variables: names,
  priority: fc.constantFrom(undefined, undefined, 0, 1, 10),
  inYaml: fc.boolean(),
});
const variableFile = fc.tuple(
  fc.constantFrom(
    ...["all", "ungrouped", ...GROUPS].map((name) => `group_vars/${name}`),
    "host_vars/n1",
    "host_vars/lb",
  ),
  fc.constantFrom(".yml", ".yaml", ".json", "/one.yml", "/two", "/deep/three.yaml", "/four.txt", "/.hidden"),
  names,
);

/** A folder with an inventory in each form. Each value says where it was set, so that any wrong precedence shows. */
export const layeredInventory: fc.Arbitrary<Tree> = fc
  .tuple(
    fc.shuffledSubarray(GROUPS, { minLength: GROUPS.length }),
    fc.array(group, { minLength: GROUPS.length + 1, maxLength: GROUPS.length + 1 }),
    fc.array(variableFile, { maxLength: 5 }),
    fc.constantFrom("a.json", "z.json"),
  )
  .map(([shuffled, groups, files, yamlName]) => {
    const order = ["all", ...shuffled];
    const from = (place: string, set: string[]) => Object.fromEntries(set.map((name) => [name, place]));
    const assigned = (values: object) => Object.entries(values).map(([name, value]) => `${name}=${value}`);
    const ini = ["loner"];
    const yaml: Record<string, unknown> = { all: null };
    for (const [index, { hosts, children, variables, priority, inYaml }] of groups.entries()) {
      const name = order[index];
      const vars = {
        ...from(name, variables),
        ...(priority === undefined ? {} : { ansible_group_priority: priority }),
      };
      const own = hosts
        // Ansible loses a host that has a group's name and is in no group.
        .filter(([pattern]) => name !== "all" || pattern !== "lb")
        .map(([pattern, set], at) => [pattern, from(`line${at}of${name}`, set)] as const);
      // A child comes later in the order than its parent, so there is no loop.
      const below = children.filter((child) => order.indexOf(child) > index);
      if (inYaml) {
        yaml[name] = {
          hosts: Object.fromEntries(own),
          vars,
          children: Object.fromEntries(below.map((c) => [c, null])),
        };
        ini.push(`[${name}]`);
      } else {
        ini.push(`[${name}:vars]`, ...assigned(vars), `[${name}:children]`, ...below, `[${name}]`);
        ini.push(...own.map(([pattern, values]) => [pattern, ...assigned(values)].join(" ")));
      }
    }
    const beside = files.map(([stem, end, set]) => [stem + end, JSON.stringify(from(stem + end, set))]);
    return { hosts: ini.join("\n"), [yamlName]: JSON.stringify(yaml), ...Object.fromEntries(beside) };
  });
