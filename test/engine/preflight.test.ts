import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import type { CheckResult } from "../../provider/preflight/results";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { Project, scratchFolder } from "../support/project";
import { farCertificate, startMirror, startProxy } from "../support/proxy";
import { startRegistry } from "../support/registry";

describe("the preflight, and downloads through a proxy", () => {
  const project = new Project("dev");
  const small = { machine: { memory: "1GiB" }, allowUndersized: true };
  const stops: (() => unknown)[] = [];
  const failures = async (env: NodeJS.ProcessEnv = {}) => {
    const { stdout, exitCode, all } = await project.attempt("scripts/lab", ["doctor", "--json"], {
      env: { ...project.env, ...env },
    });
    assert.doesNotMatch(all ?? "", /hush/);
    const failed = (JSON.parse(stdout).checks as CheckResult[]).filter(({ status }) => status === "failed");
    assert.equal(exitCode, failed.length ? 1 : 0);
    return failed.map(({ cause, message }) => `${cause}: ${message}`).join("\n");
  };
  after(() => Promise.all(stops.map((stop) => stop())));

  it("lab up refuses OKD with no internet before it starts anything, and points to the sandbox", async () => {
    project.configure(small);
    // As on a new host, where Pulumi has yet to be set up.
    const path = String(project.env.PATH)
      .split(":")
      .filter((folder) => !existsSync(join(folder, "pulumi")));
    const said = await project.fails("env", `PATH=${path.join(":")}`, "scripts/lab", "up", "--yes");
    assert.match(said, /FAILED \[source-unreachable\] host: Cannot get the CentOS 7 image[^]*lab up --stack sandbox$/);
    assert.ok(!existsSync(join(project.root, "home/hypervisor")));
  });

  it("finds too little memory and a range that is taken, both at once", async () => {
    await project.run("ip", "route", "add", "192.168.123.128/25", "dev", "lo");
    project.configure({ machine: { memory: "900GiB" }, allowUndersized: false });
    const found = await failures().finally(() => project.run("ip", "route", "delete", "192.168.123.128/25"));
    assert.match(found, /^out-of-memory: .* need 2700GiB/m);
    assert.match(found, /^libvirt-host-setup: network.cidr is 192.168.123.0\/24, but the interface lo has/m);
    project.configure(small);
  });

  describe("behind a proxy that wants a password, with a CA of its own", () => {
    let proxy: Awaited<ReturnType<typeof startProxy>>;
    let caFile: string;
    const cache = { OKD_LAB_CACHE: scratchFolder(), OKD_LAB_TOOLCHAIN: "" };

    before(async () => {
      const far = await farCertificate();
      caFile = far.certificate;
      const disk = join(project.root, "guest.qcow2");
      await project.run("qemu-img", "create", "-f", "qcow2", disk, "1G");
      const tls = createServer({ key: readFileSync(far.key), cert: readFileSync(caFile) }, (_request, response) =>
        response.end(readFileSync(disk)),
      );
      await once(tls.listen(8443, far.host), "listening");
      const mirror = await startMirror(8080, { "/repodata/repomd.xml": "" });
      const registry = await startRegistry(5003, [...new Set(Object.values(DEFAULT_IMAGES).flat())], far);
      proxy = await startProxy(3128);
      stops.push(() => tls.close(), mirror.stop, registry.stop, proxy.stop);
      const installer = "test/rehearsal/installer";
      project.configure({
        ...small,
        sources: {
          guestImage: `https://${far.host}:8443/guest`,
          installer,
          images: registry.url,
          rpms: mirror.url,
          client: project.root,
        },
      });
    });

    it("names a wrong password, a missing CA and a missing image", async () => {
      project.configure({ proxy: { url: proxy.url("192.0.2.10").replace("hush", "hush-no"), caFile } });
      assert.match(await failures(), /^proxy-failed: Cannot get the guest image.*\nproxy-failed: .*origin-pod/);
      project.configure({ proxy: { url: proxy.url("192.0.2.10") } });
      assert.match(await failures(), /guest image.*certificate.*\nregistry-cert-untrusted: /);
      project.configure({ proxy: { url: proxy.url("192.0.2.10"), caFile }, extraImages: ["quay.io/team/none:1"] });
      assert.match(await failures(), /^image-not-found: Cannot get quay.io\/team\/none:1/m);
      project.configure({ extraImages: undefined });
    });

    it("takes the proxy from the environment, unless the stack says none", async () => {
      const env = { https_proxy: "http://192.0.2.10:9" };
      project.configure({ proxy: { caFile } });
      assert.match(await failures(env), /Cannot get the guest image/);
      project.configure({ proxy: { caFile, url: "none" } });
      assert.equal(await failures(env), "");
    });

    it("downloads files and images through one whose URL is encrypted, and shows its password nowhere", async () => {
      project.configure({ proxy: { caFile } });
      await project.enter();
      await project.setSecret("proxy.url", proxy.url("192.0.2.10"));
      const before = proxy.log().length;
      const setup = await project.attempt("scripts/lab", ["setup"], { env: { ...project.env, ...cache } });
      assert.equal(setup.exitCode, 0, setup.all);
      assert.match(proxy.log().slice(before), /CONNECT 192.0.2.10:8443[^]*CONNECT 192.0.2.10:5003/);

      writeFileSync(project.stackFile, `# was ${proxy.url("old")}\n${readFileSync(project.stackFile, "utf8")}`);
      const shown = [
        await project.lab("preview", "--diff"),
        await project.lab("render", "inventory"),
        await project.lab("env"),
      ];
      assert.match(shown[1], /openshift_https_proxy: http:\/\/\[secret\]@/);
      const archive = await project.lab("support", "--output", join(project.root, "support.tgz"));
      const packed = await project.run("tar", "-xzOf", archive);
      assert.match(packed, /"okd-lab:proxy"[^]*"skopeo": "skopeo version|"skopeo": "skopeo version[^]*"okd-lab:proxy"/);
      assert.doesNotMatch([...shown, setup.all, packed].join(), /-hush/);
    });
  });
});
