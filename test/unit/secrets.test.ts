import assert from "node:assert/strict";
import { parse } from "yaml";
import { redact, redacting } from "../../common/redact";
import { chooseProxy, proxyUrl } from "../../components/config/proxy";
import { blueprint } from "../../components/distributions";
import { proxyScripts } from "../../components/distributions/inspection";
import { awkwardText, fc } from "../support/property";

describe("a proxy", () => {
  const lab = (proxy: object, more = {}) => blueprint({ proxy, ...more }, "test");
  const variables = ({ plan, distribution }: ReturnType<typeof lab>) =>
    parse(distribution.installer.inventory(plan)).all.children.OSEv3.vars;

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
    assert.equal(redacting([secret])(text), '[secret] "[secret]" "[secret]" [secret]');
  });

  it("hides all of one that has spaces, also as shells and Python spell it", () => {
    assert.equal(
      redacting(["it's a pä"])(`--password=it's a pä 'it'"'"'s a pä' u"it's a p\\xe4"`),
      `--password=[secret] '[secret]' u"[secret]"`,
    );
    assert.equal(redact("[{'name': 'l', 'bindPassword': 'a b'}]"), "[{'name': 'l', 'bindPassword': '[secret]'}]");
  });

  it("hides what has the shape of a secret, and nothing else", () => {
    const key = "-----BEGIN EC PRIVATE KEY-----\\nabc\\n-----END EC PRIVATE KEY-----";
    const text = `http://a:b@p:1 ${key} admin:$2y$10$${"a".repeat(53)} --token abcdef.0123456789abcdef https://q.io/a@sha256:1`;
    assert.equal(redact(text), "http://[secret]@p:1 [secret] admin:[secret] --token [secret] https://q.io/a@sha256:1");
  });

  it("hides each part of a URL that a program may print alone", () => {
    const hide = redacting([
      "https://Mirror.corp.test:8443/t0ken-in-path/a.tgz?private_token=abc-def&X-Amz-Signature=12345",
    ]);
    assert.equal(
      hide("Could not resolve host: mirror.corp.test. GET /t0ken-in-path/repodata, token abc-def, signed 12345"),
      "Could not resolve host: [secret]. GET /[secret]/repodata, token [secret], signed [secret]",
    );
  });

  it("hides a password in the base64 of a login, whatever the length of the user's name", () => {
    for (const user of ["a", "ab", "abc"]) {
      const shown = redacting(["correct-horse"])(Buffer.from(`${user}:correct-horse`).toString("base64"));
      assert.match(shown, /^.{0,8}\[secret\].{0,4}$/);
    }
  });

  it("hides a short value only where it is a word of its own", () => {
    assert.equal(redacting(["ted"])("started by ted, as 'ted'\\nted"), "started by [secret], as '[secret]'\\n[secret]");
  });
});
