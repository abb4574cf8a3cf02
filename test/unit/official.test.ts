import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { PULUMI_VERSION } from "../../cli/setup/built";
import { installCachedPlugins, installPlugins, OFFICIAL_ARTEFACTS, pluginAt, RELEASE } from "../../cli/setup/official";
import { digest } from "../../common/digest";
import { cachePath } from "../../common/paths";
import { artefactEntry, hasArtefact, obtain, obtainFolder } from "../../provider/cache";
import { exportBundle, importBundle } from "../../provider/cache/bundle";
import { forgetFailures } from "../../provider/cache/unreachable";
import { entriesOf } from "../../provider/cache/usage";
import { downloadPulumi } from "../support/download-pulumi";
import { archiveOf, cacheUnchecked, useFileServer, writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

const quiet = () => undefined;
const sha256 = (data: Buffer) => createHash("sha256").update(data).digest("hex");

describe("the official Pulumi", () => {
  const site = useFileServer();
  let right: Buffer;
  let other: Buffer;
  before(async () => {
    const packed = (text: string) => archiveOf({ "pulumi/pulumi": text, "pulumi-resource-demo": text }, "-z");
    [right, other] = [await packed("right"), await packed("other")];
  });

  it("has a published checksum for each program, under the keys that caches already have", () => {
    assert.equal(PULUMI_VERSION, "3.248.0", "Another version has other checksums.");
    const programs = OFFICIAL_ARTEFACTS.flatMap((each) => (each.kind === "download" && each.published ? each : []));
    assert.deepEqual(
      programs.map(artefactEntry),
      ["release", "kubernetes-plugin", "command-plugin"].map(
        (name, at) => `pulumi-${name}-${digest(programs[at].url)}`,
      ),
    );
  });

  it("is refused, and not cached, if the server has other bytes", async () => {
    const release = { ...RELEASE, url: `${site.url}/pulumi.tar.gz` };
    site.answer = (_request, response) => response.end(other);
    await assert.rejects(obtainFolder(release, quiet), /Pulumi release .* has the wrong checksum/);
    assert.ok(!hasArtefact(release));
  });

  for (const [copy, requests] of [["right", 0] as const, ["other", 1] as const]) {
    it(`that an earlier release cached is checked too: the ${copy} bytes`, async () => {
      const release = { ...RELEASE, url: `${site.url}/pulumi.tar.gz`, published: { sha256: sha256(right) } };
      cacheUnchecked(release, { right, other }[copy]);
      site.answer = (_request, response) => response.end(right);
      assert.equal(readFileSync(join(await obtainFolder(release, quiet), "pulumi"), "utf8"), "right");
      assert.equal(site.requests.length, requests);
    });
  }

  describe("plugin", () => {
    const plugin = () => pluginAt(site.url, "demo", "1.2.3");
    const publish = (archive: Buffer, list = `${sha256(right)}  ${basename(plugin().archive.url)}\n`) =>
      (site.answer = ({ url }, response) => response.end(url === "/pulumi-demo_1.2.3_checksums.txt" ? list : archive));
    const installed = (text: string) => {
      const files = { "plugins/resource-demo-v1.2.3/pulumi-resource-demo": text };
      process.env.PULUMI_HOME = writeFiles(scratchFolder(), files);
    };
    beforeEach(() => (process.env.PULUMI_HOME = scratchFolder()));

    it("is checked against its release's list, once for all later runs", async () => {
      publish(right);
      for (let run = 0; run < 2; run++) assert.deepEqual(readFileSync(await obtain(plugin().archive, quiet)), right);
      assert.equal(site.requests.length, 2);
    });

    it("travels in a bundle with its list, and is then checked with no request", async () => {
      publish(right);
      await obtain(plugin().archive, quiet);
      const bundle = join(scratchFolder(), "bundle");
      await exportBundle(entriesOf({ artefacts: [plugin().archive], images: [] }), bundle, quiet);
      process.env.OKD_LAB_CACHE = scratchFolder();
      await importBundle(bundle, quiet);
      assert.deepEqual([readFileSync(await obtain(plugin().archive, quiet)), site.requests.length], [right, 2]);
    });

    it("from a bundle without its list serves a host with no internet, and is checked once the list can be had", async () => {
      const bundle = join(scratchFolder(), "bundle");
      cacheUnchecked(plugin().archive, other);
      await exportBundle([artefactEntry(plugin().archive)], bundle, quiet);
      process.env.OKD_LAB_CACHE = scratchFolder();
      await importBundle(bundle, quiet);
      const said: string[] = [];
      const get = async () => readFileSync(await obtain(plugin().archive, (line) => said.push(line)));
      assert.deepEqual([await get(), await get()], [other, other]);
      assert.equal(said.filter((line) => line.includes("used unchecked")).length, 1);
      assert.equal(site.requests.length, 1);
      publish(right);
      await forgetFailures();
      assert.deepEqual(await get(), right);
    });

    it("is not installed with other bytes, without its line in the list, or without the list", async () => {
      const install = () => installPlugins(quiet, [plugin()]);
      await assert.rejects(install(), /Could not download the checksum list/);
      publish(right, "<html>Sign in</html>");
      await assert.rejects(install(), /is not a list of checksums/);
      publish(right, `${sha256(right)}  another.tar.gz\n`);
      await assert.rejects(install(), /has no line for pulumi-resource-demo/);
      publish(other);
      await assert.rejects(install(), /wrong checksum/);
    });

    it("that Pulumi has fetched by itself must be the published one", async () => {
      publish(right);
      installed("right");
      await installPlugins(quiet, [plugin()]);
      installed("other");
      await assert.rejects(installPlugins(quiet, [plugin()]), /is not the program that Pulumi has published/);
    });

    it("that is installed already serves a host that cannot reach the release, with a warning", async () => {
      installed("right");
      const said: string[] = [];
      await installPlugins((line) => said.push(line), [plugin()]);
      assert.match(said.join("\n"), /warning: .* cannot be compared with its release/);
    });

    it("that could not be compared is tried again only after a day, or once a bundle has brought it", async () => {
      installed("other");
      const check = () => installPlugins(quiet, [plugin()]);
      await check();
      await check();
      assert.equal(site.requests.length, 1);
      const folder = cachePath("failed-downloads");
      const yesterday = new Date(Date.now() - 86_401_000);
      for (const mark of readdirSync(folder)) utimesSync(join(folder, mark), yesterday, yesterday);
      await check();
      await check();
      assert.equal(site.requests.length, 2);
      publish(right);
      await obtain(plugin().archive, quiet);
      await assert.rejects(check(), /is not the program that Pulumi has published/);
    });

    it("lands beside the CLI in the folder for OFFICIAL_PULUMI_DIR, unless it has other bytes", async () => {
      const release = { ...RELEASE, url: `${site.url}/pulumi.tar.gz`, published: { sha256: sha256(right) } };
      const folder = scratchFolder();
      publish(right, `${sha256(other)}  ${basename(plugin().archive.url)}\n`);
      await assert.rejects(downloadPulumi(folder, quiet, release, [plugin()]), /demo plugin .* wrong checksum/);
      assert.deepEqual(readdirSync(folder), ["pulumi"]);
      process.env.OKD_LAB_CACHE = scratchFolder();
      publish(right);
      await downloadPulumi(folder, quiet, release, [plugin()]);
      assert.equal(readFileSync(join(folder, "pulumi-resource-demo"), "utf8"), "right");
    });

    it("is not downloaded by a command that only takes what the cache has", async () => {
      await installCachedPlugins(quiet, [plugin()]);
      assert.equal(site.requests.length, 0);
    });
  });
});
