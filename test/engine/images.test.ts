import assert from "node:assert/strict";
import { join } from "node:path";
import execa from "execa";
import { publishedImage } from "../../common/images";
import { obtainImages } from "../../provider/cache/images";
import { withRegistry } from "../../provider/cache/registry";
import { scratchFolder } from "../support/project";
import { startRegistry } from "../support/registry";

const NAME = "quay.io/team/app:1";
const quiet = () => undefined;

describe("container images, from a real registry through the cache", () => {
  const cache = process.env.OKD_LAB_CACHE;
  let registry: Awaited<ReturnType<typeof startRegistry>>;

  before(async () => {
    process.env.OKD_LAB_CACHE = scratchFolder();
    registry = await startRegistry(5001, [NAME]);
  });
  after(async () => {
    await registry.stop();
    if (cache) process.env.OKD_LAB_CACHE = cache;
    else delete process.env.OKD_LAB_CACHE;
  });

  it("names a missing image, unless it is optional", async () => {
    const missing = publishedImage("quay.io/team/none:1", registry.url);
    await assert.rejects(
      obtainImages([missing], quiet, quiet),
      /Could not get the image quay\.io\/team\/none:1[^]*sources\.images/,
    );
    const warnings: string[] = [];
    assert.equal((await obtainImages([{ ...missing, optional: true }], quiet, (line) => warnings.push(line))).size, 0);
    assert.match(warnings.join(), /does not need it/);
  });

  it("takes an image from a folder", async () => {
    const folder = scratchFolder();
    await execa("mkdir", ["-p", join(folder, "quay.io/team")]);
    await execa("skopeo", [
      "copy",
      "--src-tls-verify=false",
      "docker://127.0.0.1:5001/team/app:1",
      `dir:${folder}/${NAME}`,
    ]);
    assert.equal((await obtainImages([publishedImage(NAME, folder)], quiet, quiet)).get(NAME)?.layers.length, 1);
  });

  it("downloads once, and serves a manifest that Docker 1.13 reads, read-only", async () => {
    const images = [publishedImage(NAME, registry.url)];
    await obtainImages(images, quiet, quiet);
    await registry.stop();
    const [manifest] = (await obtainImages(images, quiet, quiet)).values();
    await withRegistry(new Map([["app", manifest]]), async (port) => {
      const served = `docker://127.0.0.1:${port}/app:latest`;
      const { stdout } = await execa("skopeo", ["inspect", "--raw", "--tls-verify=false", served]);
      assert.equal(JSON.parse(stdout).mediaType, "application/vnd.docker.distribution.manifest.v2+json");
      await execa("skopeo", ["copy", "--src-tls-verify=false", served, `dir:${scratchFolder()}`]);
      assert.equal((await fetch(`http://127.0.0.1:${port}/v2/app/manifests/latest`, { method: "DELETE" })).status, 405);
    });
  });
});
