import execa from "execa";
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import type { RawConfig } from "../../components/config/schema";
import { comingLosses } from "../../components/recorded";
import { copiesToPush } from "../../provider/addons/registry";
import { domainXml } from "../../provider/libvirt/domain-xml";
import { offlineProvider, register } from "../support/mocks";
import { scratchFolder } from "../support/project";

const urnOf = (type: string) => `urn:pulumi:dev::okd-lab::okd-lab:index:${type}::name`;
const inputsOf = async (name: string, raw: RawConfig) => (await register(raw)).found.get(name)?.inputs ?? {};

describe("the registry add-on's copies", () => {
  it("overwrite a tag only when the config names another image for it", async () => {
    const cwd = scratchFolder();
    const request = "req -x509 -nodes -newkey rsa:2048 -keyout key -out cert -subj /CN=a";
    await execa("openssl", [...request.split(" "), "-addext", "subjectAltName=IP:127.0.0.1"], { cwd });
    const [cert, key] = ["cert", "key"].map((file) => readFileSync(join(cwd, file), "utf8"));
    const server = createServer({ cert, key }, ({ url }, response) =>
      url === "/v2/team/app/tags/list" ? response.end('{"tags": ["1", "latest"]}') : response.writeHead(404).end("{}"),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    const registry = { server: `https://127.0.0.1:${(server.address() as { port: number }).port}`, ca: cert };
    const from = (host: string, ...names: string[]) =>
      names.map((as) => ({ as, image: { name: `${host}/${as}` } as never }));
    const pushed = async (earlier?: ReturnType<typeof from>) => {
      const copies = from("a.test", "team/app:1", "team/app", "team/app:2", "team/new:1");
      return (await copiesToPush(registry as never, copies, earlier)).map(({ as }) => as);
    };
    try {
      assert.deepEqual(await pushed(), ["team/app:2", "team/new:1"]);
      assert.deepEqual(await pushed(from("a.test", "team/app:1")), ["team/app:2", "team/new:1"]);
      assert.deepEqual(await pushed(from("b.test", "team/app:1")), ["team/app:1", "team/app:2", "team/new:1"]);
    } finally {
      server.close();
    }
  });
});

describe("removing a variable from a built lab", () => {
  const managed = { install: { variables: { openshift_master_manage_htpasswd: true } } };
  const cases: [string, RawConfig, boolean][] = [
    ["openshift_master_htpasswd_users", {}, false],
    ["openshift_storage_nfs_directory", {}, false],
    ["ansible_ssh_private_key_file", {}, false],
    ["openshift_release", { distribution: "kubernetes" }, false],
    ["openshift_master_htpasswd_users", managed, true],
    ["ansible_service_broker_install", {}, true],
  ];
  for (const [variable, raw, expected] of cases) {
    it(`${variable} runs ${expected ? "both playbooks" : "no playbook"} again`, async () => {
      const { found } = await register(raw);
      for (const name of ["lab-prerequisites", "lab-install"]) {
        const news = found.get(name)?.inputs ?? {};
        const olds = {
          ...news,
          idleVariables: undefined,
          variables: { ...(news.variables as object), [variable]: "a" },
        };
        assert.equal((await offlineProvider.diff?.("", urnOf("Playbook"), olds, news))?.changes, expected);
      }
    });
  }
});

describe("a resize whose guest does not shut down", () => {
  const { PATH } = process.env;
  afterEach(() => (process.env.PATH = PATH));

  it("leaves a state from which the next run names etcd's loss again", async () => {
    const addons = { etcd: true };
    const larger = { addons, nodes: { master01: { role: "master" }, node01: { cpus: 7, memory: "17G" }, node02: {} } };
    const { found } = await register({ addons });
    const olds = found.get("lab-node01")?.inputs;
    // A virsh that knows one running VM, and fails at whatever would change it.
    const folder = scratchFolder();
    writeFileSync(join(folder, "vm.xml"), domainXml({ ...olds, kvm: false, diskPath: "/a", seedPath: "/b" } as never));
    const virsh = `#!/bin/sh
      case $4 in
        dumpxml) cat "$(dirname "$0")/vm.xml" ;;
        list) echo vm ;;
        pool-list) ;;
        *) echo "It is stuck." >&2; exit 1 ;;
      esac`;
    writeFileSync(join(folder, "virsh"), virsh, { mode: 0o755 });
    process.env.PATH = `${folder}:${PATH}`;
    const news = { ...(await inputsOf("lab-node01", larger)), uri: "test:///default" };
    const failure = await offlineProvider.update?.("vm", urnOf("Domain"), olds, news).catch((error) => error);
    assert.match(failure.message, /It is stuck/);
    assert.equal(failure.properties, undefined, "the state keeps the old size");
    const [recorded, declared] = [(await register({ addons })).all, (await register(larger)).all];
    assert.match(comingLosses(recorded, declared).join(), /etcd add-on loses .* on node01$/);
  });
});
