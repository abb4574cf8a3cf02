import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { loginsIn, loginsInFile } from "../../provider/packs/logins";
import { scratchFolder } from "../support/project";

const auths = (login: string) => JSON.stringify({ auths: { "quay.test": { auth: btoa(login) } } }, null, "\t");
const namesIn = (text: string, known: string[] = []) => [
  ...new Set(loginsIn(Buffer.from(text), known).map(({ name }) => name)),
];

describe("the search for logins in a disk", () => {
  const found = {
    "HTTP_PROXY=http://me:hush@proxy.test:3128\n": "me@proxy.test",
    'Environment="https_proxy=socks5h://me:hush@10.0.0.1"': "me@10.0.0.1",
    'Acquire::http::Proxy "http://me:h%40sh@proxy.test/";': "me@proxy.test",
    "\n\x0bHTTPS_PROXY\x12\x1fhttp://me:hush@proxy.test:3128*": "me@proxy.test",
    "[main]\nproxy_password=hush\n": "proxy_password",
    'vars:\n    oreg_auth_password: !unsafe "hush"\n': "oreg_auth_password",
    "http_proxy=http://me:Tr0ub[4dor@proxy.test:1": "me@proxy.test",
    '{"auths":{"quay.test":{"username":"me","password":"hush"}}}': "me@quay.test",
    [auths("me:hush")]: "me@quay.test",
    [auths("me:$ecret")]: "me@quay.test",
    [auths('_json_key:{"type": "service_account"}')]: "_json_key@quay.test",
    [JSON.stringify({ data: JSON.stringify(JSON.parse(auths("me:hush"))) })]: "me@quay.test",
  };
  for (const [text, name] of Object.entries(found)) {
    it(`finds ${name} in ${JSON.stringify(text)}`, () => assert.deepEqual(namesIn(text), [name]));
  }

  const harmless = [
    "HTTP_PROXY=http://proxy.test:3128\n",
    "http_proxy=http://user:password@proxy.example.com:80/",
    "proxy: http://%s:%s@host/",
    "proxy=http://<user>:<secret>@host:1 proxy=http://$USER:${SECRET}@host:1",
    "#oreg_auth_password='my-pass'\n",
    auths("serviceaccount:token"),
  ];
  for (const text of harmless) it(`finds none in ${JSON.stringify(text)}`, () => assert.deepEqual(namesIn(text), []));

  it("finds the user's own proxy anywhere, even with a password that looks like an example", () => {
    const url = "http://me:password@proxy.test:3128";
    assert.deepEqual([namesIn(`curl -x ${url}`), namesIn(`curl -x ${url}`, [url])], [[], ["me@proxy.test"]]);
  });

  it("finds one that lies across two reads, wherever they cut it", async () => {
    const [file, text] = [join(scratchFolder(), "disk"), "http_proxy=http://me:hush@proxy.test:1\n"];
    for (const back of [1, 8, 20, 30, -8570]) {
      const bytes = Buffer.alloc(5 * 2 ** 20);
      bytes.write(text, 4 * 2 ** 20 - back);
      writeFileSync(file, bytes);
      assert.deepEqual(await loginsInFile(file, []), [{ kind: "proxy", name: "me@proxy.test" }]);
    }
  });
});
