import assert from "node:assert/strict";
import { parse } from "yaml";
import { blueprint } from "../../distributions";
import { proxyScripts } from "../../distributions/inspection";
import { chooseProxy, proxyUrl } from "../../plan/proxy";
import { namedSecrets, redact } from "../../plan/redact";
import { awkwardText, fc } from "../support/property";

describe("a proxy", () => {
  const lab = (proxy: object, more = {}) => blueprint({ proxy, ...more }, "test");
  const variables = ({ plan, distribution }: ReturnType<typeof lab>) =>
    parse(distribution.inventory(plan)).all.children.OSEv3.vars;

  it("keeps any password, in a URL that needs no quoting", () => {
    fc.assert(
      fc.property(awkwardText, (text) => {
        const password = `a@/${text.replace(/\n|%/g, "")}`;
        const url = proxyUrl(`me:${password}@Proxy.test:3128/`) ?? "";
        assert.match(url, /^http:\/\/me:[\w%.~-]+@proxy\.test:3128$/);
        assert.equal(decodeURIComponent(new URL(url).password), password);
        assert.equal(proxyUrl(url), url);
      }),
    );
  });

  it("comes from the environment, unless it is of a kind that nodes cannot use", () => {
    const environment = { https_proxy: "http://p:1", no_proxy: "a, *.b" };
    assert.deepEqual(chooseProxy({}, environment), { url: "http://p:1", noProxy: ["a", ".b"], configured: false });
    assert.equal(chooseProxy({}, { HTTPS_PROXY: "socks5://p:1" }).url, undefined);
    assert.equal(proxyScripts(lab({ url: "http://127.0.0.1:3128" })), undefined);
  });

  it("is in the inventory, with every lab address and name exempt", () => {
    const set = variables(lab({ url: "p.test:3128", noProxy: "*.corp.test", caFile: "ca.crt" }));
    assert.deepEqual(
      [set.openshift_http_proxy, set.openshift_https_proxy],
      ["http://p.test:3128", "http://p.test:3128"],
    );
    for (const entry of [".corp.test", ".okd.test", ...[1, 158, 159, 160].map((last) => `192.168.123.${last}`)]) {
      assert.ok(set.openshift_no_proxy.split(",").includes(entry), entry);
    }
    assert.match(set.openshift_additional_ca, /^\/opt\//);
  });

  it("is kept from yum when the mirror is exempt", () => {
    const script = (noProxy: string[]) =>
      proxyScripts(lab({ url: "p:1", noProxy }, { sources: { rpms: "http://a.corp.test/r" } }))?.script;
    assert.match(script([]) ?? "", /^YUM_PROXY=http:\/\/p:1$/m);
    assert.match(script(["corp.test"]) ?? "", /^YUM_PROXY=''$/m);
  });

  it("is not repeated in the message that refuses it", () => {
    assert.throws(
      () => lab({ url: "socks5://me:hush@p:1" }),
      ({ message }: Error) => /proxy\.url must be an http/.test(message) && !message.includes("hush"),
    );
  });
});

describe("redaction", () => {
  it("hides a secret as it is, and as JSON and URLs spell it", () => {
    const secret = `it's "$(x)" <é>`;
    const text = `${secret} ${JSON.stringify(secret)} "it's \\"$(x)\\" <\\u00e9>" ${encodeURIComponent(secret)}`;
    assert.equal(redact(text, [secret]), '[secret] "[secret]" "[secret]" [secret]');
  });

  it("hides all of one that has spaces, also as shells and Python spell it", () => {
    assert.equal(
      redact(`--password=it's a pä 'it'"'"'s a pä' u"it's a p\\xe4"`, ["it's a pä"]),
      `--password=[secret] '[secret]' u"[secret]"`,
    );
    assert.equal(redact("[{'name': 'l', 'bindPassword': 'a b'}]"), "[{'name': 'l', 'bindPassword': '[secret]'}]");
  });

  it("hides what has the shape of a secret, and nothing else", () => {
    const key = "-----BEGIN EC PRIVATE KEY-----\\nabc\\n-----END EC PRIVATE KEY-----";
    const text = `http://a:b@p:1 ${key} admin:$2y$10$${"a".repeat(53)} --token abcdef.0123456789abcdef https://q.io/a@sha256:1`;
    assert.equal(redact(text), "http://[secret]@p:1 [secret] admin:[secret] --token [secret] https://q.io/a@sha256:1");
  });

  it("knows secret variables by their names", () => {
    const variables = { rhsub_pass: "a", oreg_url: "b", providers: [{ clientSecret: "c", bindPassword: 4 }] };
    assert.deepEqual(namedSecrets(variables), ["a", "c", "4"]);
  });
});
