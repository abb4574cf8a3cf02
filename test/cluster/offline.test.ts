import assert from "node:assert/strict";
import { join } from "node:path";
import { digest } from "../../common/digest";
import { blueprint } from "../../components/distributions";
import { preparedImageOf } from "../../components/distributions/prepared-image";
import { obtain } from "../../provider/cache";
import { forget } from "../../provider/cache/cache";
import { preparedImageEntry } from "../../provider/cache/prepared-image";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { standInGuest } from "../rehearsal/guest";
import { Project, scratchFolder } from "../support/project";
import { startMirror } from "../support/proxy";
import { startRegistry } from "../support/registry";

/** Gives the project an empty cache, and then only what the bundle has. */
async function moveToEmptyCache(project: Project) {
  const bundle = join(project.root, "lab.bundle");
  await project.lab("bundle", "export", bundle);
  project.env.OKD_LAB_CACHE = scratchFolder();
  await project.lab("bundle", "import", bundle);
}

describe("a bundle, with no network and an empty cache", function () {
  this.timeout(30 * 60_000);
  const up = (project: Project) => project.watch("scripts/lab", "up", "--stack", project.stack, "--yes");
  const stops: (() => unknown)[] = [];
  const stopAll = () => Promise.all(stops.splice(0).map((stop) => stop()));
  after(stopAll);

  it("brings up the sandbox, whose nodes share no identity", async () => {
    const project = new Project("sandbox");
    stops.push(() => project.stopHypervisor());
    await moveToEmptyCache(project);
    const said = await up(project);
    assert.match(said, /Kubernetes is up[^]*The slowest steps: install/);
    assert.doesNotMatch(said, /Building|Fetching|Downloading|No image could be prepared/);
    const ask = (node: string) => project.lab("ssh", node, "--", "cat /etc/machine-id; wc -l <.ssh/authorized_keys");
    const answers = [await ask("master01"), await ask("node01"), await ask("node02")];
    assert.equal(new Set(answers).size, 3);
    for (const answer of answers) assert.match(answer, /^[0-9a-f]{32}\n1$/);
    await project.lab("destroy", "--yes");
  });

  it("brings up the OKD rehearsal, with its mirrors switched off", async () => {
    const project = new Project("dev");
    const registry = await startRegistry(5000, [...new Set(Object.values(DEFAULT_IMAGES).flat())]);
    const packages = "origin-node origin-clients origin-hyperkube ansible dnsmasq iptables-services ";
    const mirror = await startMirror(8080, {
      "/repodata/repomd.xml": "",
      "/packages": packages.replaceAll(" ", ".x86_64\n"),
    });
    const guestImage = await obtain(standInGuest, console.error);
    stops.push(registry.stop, mirror.stop);
    const config = {
      allowUndersized: true,
      // The stand-in playbook names them.
      install: { variables: { openshift_http_proxy: "", oreg_auth_password: "" } },
      nodes: { master01: { role: "master", memory: "3GiB", disk: "10GiB" } },
      sources: {
        guestImage,
        installer: join(project.folder, "test/rehearsal/installer"),
        images: registry.url,
        rpms: mirror.url,
        client: project.root,
      },
    };
    project.configure(config);
    await forget(preparedImageEntry(digest(preparedImageOf(blueprint(config, "test")))));
    assert.match(await project.fails("scripts/lab", "bundle", "export", "early"), /Build the lab once/);

    await project.enter();
    await project.inside(
      "ip",
      "route",
      "add",
      "192.0.2.10",
      "via",
      /inet ([\d.]+)/.exec(await project.run("ip", "-4", "-o", "address", "show", `okd-v${project.holder}`))?.[1] ?? "",
    );
    // The image is all that is wanted of this first lab.
    project.useProgram("test/bench/machines.ts");
    assert.match(await project.up(), /Preparing the image[^]*Uploading the prepared/);
    project.edit("Pulumi.yaml", (text) => text.replace("test/bench/machines.ts", "index.ts"));
    await project.lab("destroy", "--yes");
    await moveToEmptyCache(project);
    await stopAll();

    assert.match(await up(project), /Uploading the prepared[^]*OKD is up/);
    assert.match(
      await project.lab("ssh", "master01", "--", "grep baseurl /etc/yum.repos.d/okd-lab.repo"),
      /^baseurl=file:\S+$/,
    );
    await project.lab("destroy", "--yes");
  });
});
