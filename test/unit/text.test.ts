import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { parse } from "yaml";
import { networkConfig, userData } from "../../common/cloud-init";
import { asInput, withVariables } from "../../common/shell";
import { blueprint } from "../../components/distributions";
import { ansibleYaml } from "../../components/distributions/inventory";
import { texts, toXml } from "../../provider/libvirt/xml";
import { awkwardText, fc } from "../support/property";

describe("users' text stays text", () => {
  it("in a script's variables", () => {
    const values = fc.sample(awkwardText, 300);
    const input = asInput(withVariables({ ONE: values[0], MANY: values }, `cat; printf '%s\\0' "$ONE" "\${MANY[@]}"`));
    assert.deepEqual(execFileSync("bash", ["-s"], { input, encoding: "utf8" }).split("\0"), [values[0], ...values, ""]);
  });

  it("in XML", () => {
    fc.assert(
      fc.property(awkwardText, (text) => {
        const value = `a${text.replace(/\s/g, " ")}z`;
        const xml = toXml({ a: { $b: value, c: value } });
        assert.deepEqual([...texts(xml, "a/$b"), ...texts(xml, "a/c")], [value, value]);
      }),
    );
  });

  it("in an inventory, where a template is marked as text", () => {
    const customTags = [{ tag: "!unsafe", resolve: (text: string) => `unsafe ${text}` }];
    fc.assert(
      fc.property(awkwardText, (text) => {
        const { list } = parse(ansibleYaml({ list: [text] }), { version: "1.1", customTags });
        assert.deepEqual(list, [/\{[{%#]/.test(text) ? `unsafe ${text}` : text]);
      }),
    );
  });

  it("in cloud-init's YAML 1.1, where a MAC of digits would be a number", () => {
    const { plan } = blueprint(
      { network: { cidr: "32.16.1.0/24" }, nodes: { no: { role: "master", address: "32.16.1.2" } } },
      "",
    );
    const [nic] = parse(networkConfig(plan.nodes[0], plan.network), { version: "1.1" }).config;
    assert.equal(nic.mac_address, "52:54:20:10:01:02");
    assert.deepEqual(nic.subnets, [
      { type: "static", address: "32.16.1.2/24", gateway: "32.16.1.1", dns_nameservers: ["32.16.1.1"] },
    ]);
    const data = userData(plan.nodes[0], { user: "u", publicKey: "p", hostPublicKey: "h", hostPrivateKey: "a\nb\n" });
    assert.match(data, /^#cloud-config\n/);
    assert.deepEqual(parse(data, { version: "1.1" }).ssh_keys, { ed25519_private: "a\nb\n", ed25519_public: "h" });
  });
});
