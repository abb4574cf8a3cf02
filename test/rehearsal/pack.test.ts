import assert from "node:assert/strict";
import { createReadStream } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { obtain } from "../../provider/cache";
import { clusterNodes, logIn } from "../../provider/kube/api";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { otherHost, tryKey } from "../support/packs";
import { Project, scratchFolder } from "../support/project";
import { startMirror, startProxy } from "../support/proxy";
import { startRegistry } from "../support/registry";
import { scenario } from "../support/scenario";
import { standInGuest } from "./guest";
import { MASTER } from "./lab";

const INSTALLER = "test/rehearsal/installer";
const LOGIN = "/oauth/authorize?client_id=openshift-challenging-client&response_type=token";
const PACKAGES = "origin-node origin-clients origin-hyperkube ansible dnsmasq iptables-services ";

scenario("a packed OKD lab that starts from a URL when all its downloads are gone, with stand-ins", function () {
  this.timeout(40 * 60_000);
  const pack = join(scratchFolder(), "okd.pack");
  const packer = new Project("dev");
  // Only its name for the stand-in installer lets an OKD lab use the built Pulumi.
  const copy = otherHost("dev", { startFrom: "http://127.0.0.1:8099/okd.pack", sources: { installer: INSTALLER } });
  // It knows no ranges, as many small servers do not.
  const server = createServer((_request, response) => createReadStream(pack).pipe(response));
  const stops: (() => unknown)[] = [];
  const stopSources = () => Promise.all(stops.splice(0).map((stop) => stop()));
  const onMaster = (project: Project, command: string) => project.lab("ssh", "master01", "--", command);
  let packed: Awaited<ReturnType<Project["outputs"]>>;
  let log: string;

  after(async () => {
    server.close().closeAllConnections();
    await Promise.all([stopSources(), packer.stopHypervisor(), copy.stopHypervisor()]);
  });

  it("is built behind a proxy with no login, and has an object of the user's", async () => {
    const registry = await startRegistry(5000, [...new Set(Object.values(DEFAULT_IMAGES).flat())]);
    const mirror = await startMirror(8080, {
      "/repodata/repomd.xml": "",
      "/packages": PACKAGES.replaceAll(" ", ".x86_64\n"),
    });
    const proxy = await startProxy(3128, "no login");
    stops.push(registry.stop, mirror.stop, proxy.stop);
    packer.configure({
      allowUndersized: true,
      machine: { cpus: 1, memory: "1GiB", disk: "10GiB" },
      nodes: { master01: MASTER },
      users: { student: { project: false } },
      // The stand-in playbook names it.
      install: { variables: { oreg_auth_password: "" } },
      sources: {
        guestImage: await obtain(standInGuest, console.error),
        installer: INSTALLER,
        images: registry.url,
        rpms: mirror.url,
        client: packer.root,
      },
    });
    await packer.enter();
    const link = await packer.run("ip", "-4", "-o", "address", "show", `okd-v${packer.holder}`);
    packer.configure({ proxy: { url: proxy.url(/inet ([\d.]+)/.exec(link)?.[1] ?? "") } });
    assert.match(await packer.watch("pulumi", "up", "--yes", "--skip-preview"), /OKD is up/);
    packed = await packer.outputs();
    log = await packer.lab("logs");
    await onMaster(packer, "echo precious >note; sudo test -s /etc/okd-lab-proxy");
  });

  it("refuses a login that was typed and deleted on a node, and packs the snapshot from before it", async () => {
    await packer.lab("snapshot", "save", "clean");
    await onMaster(packer, "echo https_proxy=http://someone:typed-hush@10.1.1.1:80 >typed; sync; rm typed");
    const said = await packer.fails("scripts/lab", "pack", pack);
    assert.match(said, /the proxy login someone@10\.1\.1\.1, in the disk of master01/);
    assert.doesNotMatch(said, /typed-hush/);
    assert.match(await packer.watch("scripts/lab", "pack", pack, "--snapshot", "clean"), /Wrote .*: 1 node/);
    await packer.lab("destroy", "--yes");
    await stopSources();
  });

  it("starts with plain pulumi up, with an empty cache, and runs no playbook", async () => {
    server.listen(8099, "127.0.0.1");
    // Only Pulumi comes from the usual cache.
    const { OKD_LAB_CACHE: empty } = copy.env;
    delete copy.env.OKD_LAB_CACHE;
    await copy.enter();
    const said = await copy.watch("env", `OKD_LAB_CACHE=${empty}`, "pulumi", "up", "--yes");
    assert.match(said, /OKD is up\. admin has logged in/);
    server.close().closeAllConnections();
    assert.equal(await copy.lab("logs"), log);
    assert.equal(
      await onMaster(copy, "cat note; ls /etc/okd-lab-proxy 2>/dev/null; sudo grep ^proxy= /etc/yum.conf; true"),
      "precious",
    );
    assert.deepEqual(await copy.changes(), []);
  });

  it("takes its own passwords and key, and none of the packer's", async () => {
    const own = await copy.outputs();
    const api = { server: own.apiUrl, ca: packed.caCertificate };
    await logIn(api, LOGIN, "student", own.users.student.password);
    await assert.rejects(logIn(api, LOGIN, "student", packed.users.student.password), /refuses the password/);
    await assert.rejects(logIn(api, LOGIN, "admin", packed.adminPassword), /refuses the password/);
    assert.match((await tryKey(copy, "centos@192.168.123.159", packed.sshPrivateKey)).said, /Permission denied/);
  });

  it("takes a new worker, whose packages and images come from the pack", async () => {
    copy.configure({ nodes: { master01: {}, node01: {} } });
    await copy.watch("env", `OKD_LAB_CACHE=${scratchFolder()}`, "pulumi", "up", "--yes", "--skip-preview");
    const { apiUrl, caCertificate, adminPassword } = await copy.outputs();
    const admin = await logIn({ server: apiUrl, ca: caCertificate }, LOGIN, "admin", adminPassword);
    assert.equal((await clusterNodes(admin)).get("node01.okd.test"), true);
    await copy.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await copy.leftovers(), []);
  });
});
