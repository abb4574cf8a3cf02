import assert from "node:assert/strict";
import { addressFor, macFor, nodeRange, normalCidr } from "../../common/addresses";
import { blueprint } from "../../components/distributions";
import { fc } from "../support/property";

const name = fc.stringMatching(/^[a-z]{1,6}[0-9]{0,3}$/);
const cidr = fc
  .tuple(fc.ipV4(), fc.integer({ min: 8, max: 29 }))
  .map(([address, prefix]) => normalCidr(`${address}/${prefix}`));

describe("addresses", () => {
  it("are always ones that a node may have", () => {
    fc.assert(fc.property(name, cidr, (node, range) => nodeRange(range).has(addressFor(node, range))));
  });

  it("give different MACs", () => {
    fc.assert(fc.property(fc.ipV4(), fc.ipV4(), (a, b) => (a === b) === (macFor(a) === macFor(b))));
  });

  it("stay when numbered workers come and go", () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: 1, max: 200 }), { maxLength: 20 }), (numbers) => {
        const nodes = (some: number[]) => {
          const workers = Object.fromEntries(some.map((number) => [`node${String(number).padStart(2, "0")}`, {}]));
          return blueprint({ nodes: { master01: { role: "master" }, ...workers } }, "test").plan.nodes;
        };
        const all = nodes(numbers);
        for (const node of nodes(numbers.slice(1)))
          assert.deepEqual(
            all.find(({ name }) => name === node.name),
            node,
          );
      }),
    );
  });

  it("are the same in every release, since running labs have them", () => {
    const found = ["node03", "infra", "worker7"].map((node) => addressFor(node, "192.168.123.0/24"));
    assert.deepEqual(found, ["192.168.123.161", "192.168.123.211", "192.168.123.112"]);
  });
});
