import execa from "execa";
import assert from "node:assert/strict";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { labEntries } from "../../cli/commands/bundle";
import type { Image } from "../../common/artefact";
import { digest } from "../../common/digest";
import { publishedImage } from "../../common/images";
import { blueprint } from "../../components/distributions";
import { requirementsOf } from "../../components/distributions/requirements";
import { exportBundle, importBundle } from "../../provider/cache/bundle";
import { hasImage, obtainImages } from "../../provider/cache/images";
import { storePreparedImage } from "../../provider/cache/prepared-image";
import { askSources } from "../../provider/preflight/sources";
import { scratchFolder } from "../support/project";
import { startRegistry } from "../support/registry";

const PORT = 5003;
const quiet = () => undefined;

describe("where images come from", function () {
  this.timeout(120_000);
  const environment = { ...process.env };
  let registry: Awaited<ReturnType<typeof startRegistry>>;

  /** Makes an image known under its public name. */
  const publish = (name: string) => registry.push(`here/${name}`);
  const findings = (images: Image[]) =>
    askSources({ ...requirementsOf(blueprint({}, "test"), "lab"), artefacts: [], mirrors: [], images }, true, 20);

  before(async () => void (registry = await startRegistry(PORT, [])));
  beforeEach(() => {
    // skopeo's own settings lead each public registry to a folder of ours.
    const settings = join(scratchFolder(), ".config/containers");
    const redirect = (host: string) =>
      `[[registry]]\nprefix = "${host}"\nlocation = "127.0.0.1:${PORT}/${host}"\ninsecure = true\n`;
    mkdirSync(settings, { recursive: true });
    writeFileSync(join(settings, "registries.conf"), ["quay.io", "docker.io", "gcr.io"].map(redirect).join(""));
    Object.assign(process.env, { HOME: join(settings, "../.."), OKD_LAB_CACHE: scratchFolder() });
  });
  afterEach(() => {
    for (const name of ["HOME", "OKD_LAB_CACHE"]) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, environment);
  });
  after(() => registry.stop());

  it("takes an image from its second source when the first lacks it, and keeps it under the usual name", async () => {
    const etcd = publishedImage("quay.io/coreos/etcd:v3.2.1", undefined);
    assert.equal((await findings([etcd]))[0].status, "failed");
    await assert.rejects(
      obtainImages([etcd], quiet, assert.fail),
      /from docker:\/\/quay\.io\/coreos\/etcd:v3\.2\.1:\n[^]*\nNor from docker:\/\/gcr\.io\/etcd-development\/etcd:v3\.2\.1:/,
    );
    await publish("gcr.io/etcd-development/etcd:v3.2.1");
    assert.equal((await findings([etcd]))[0].status, "ok");
    assert.deepEqual([...(await obtainImages([etcd], quiet, assert.fail)).keys()], [etcd.name]);
    assert.ok(hasImage(etcd));
  });

  it("prefers the first source", async () => {
    const [usual, other] = ["quay.io/coreos/etcd:v3.2.2", "gcr.io/etcd-development/etcd:v3.2.2"];
    for (const name of [usual, other]) await publish(name);
    const named = [usual, other, `127.0.0.1:${PORT}/${usual}`].map((reference): Image => ({
      name: reference,
      from: { kind: "registry", reference, plainHttp: true },
    }));
    const [taken, second, first] = (await obtainImages(named, quiet, assert.fail)).values();
    assert.deepEqual(taken, first);
    assert.notDeepEqual(taken, second);
  });

  it("goes on without monitoring's images from docker.io/openshift, and says what will be missing", async () => {
    const { images } = requirementsOf(blueprint({ install: { components: ["monitoring"] } }, "test"), "lab");
    const wanted = images.filter(({ name }) => /^docker\.io\//.test(name));
    await publish("docker.io/grafana/grafana:5.2.1");
    const found = await findings(wanted);
    assert.deepEqual(
      found.map(({ status }) => status),
      Array(4).fill("warning"),
    );
    assert.match(found[0].message, /openshift\/prometheus:v2\.3\.2[^]*\nMonitoring will have no Prometheus\.$/);
    const warnings: string[] = [];
    assert.equal((await obtainImages(wanted, quiet, (line) => warnings.push(line))).size, 1);
    assert.match(
      warnings.join("\n"),
      /no Prometheus[^]*no Alertmanager[^]*not become ready[^]*no metrics of the nodes/,
    );
  });

  it("puts the image of lab verify into OKD's bundle", async () => {
    const [guestImage, bundle] = ["base", "bundle"].map((name) => join(scratchFolder(), name));
    writeFileSync(guestImage, "base");
    const sources = { guestImage, installer: scratchFolder(), client: scratchFolder(), images: registry.url };
    const lab = blueprint({ sources }, "test");
    const { busybox } = lab.distribution.guest.tools(lab.plan);
    const { images, preparedImage: layer } = requirementsOf(lab, "lab");
    for (const { name } of [...images, busybox]) await registry.push(name);
    await storePreparedImage(digest(layer), guestImage, async (made) => writeFileSync(made, "layer"));
    await exportBundle(await labEntries(lab, "dev"), bundle, quiet);
    process.env.OKD_LAB_CACHE = scratchFolder();
    assert.ok(!hasImage(busybox));
    await importBundle(bundle, quiet);
    assert.ok(hasImage(busybox));
  });

  describe("for a user who has come by su", () => {
    const NOBODY = 65534;
    // The folders of the tier and of the checkout are root's alone.
    let home = "";
    before(async () => {
      home = mkdtempSync("/run/nobody-");
      chownSync(home, NOBODY, NOBODY);
      for (const folder of ["/run/containers", "/run/user/0"]) {
        mkdirSync(folder, { recursive: true });
        chmodSync(folder, 0o700);
      }
      await registry.push("here/team/app:1");
    });
    after(() => [home, "/run/containers"].forEach((folder) => rmSync(folder, { recursive: true })));

    const sessions = { "no session": undefined, "root's session": "/run/user/0" };
    for (const [session, XDG_RUNTIME_DIR] of Object.entries(sessions)) {
      it(`finds and copies an image, with ${session}`, async () => {
        const program = `
          const { obtainImages } = require("./provider/cache/images");
          const { askRegistry } = require("./provider/preflight/probes");
          const image = ${JSON.stringify(publishedImage("quay.io/team/app:1", registry.url))};
          Object.assign(process.env, { HOME: "${home}", TMPDIR: "${home}", OKD_LAB_CACHE: "${home}/" + process.pid });
          process.setgroups([]), process.setgid(${NOBODY}), process.setuid(${NOBODY}), process.chdir("/");
          askRegistry(image.name, image.from, 20).then(async (missing) =>
            console.log(JSON.stringify([missing, (await obtainImages([image], () => {}, () => {})).size])));`;
        const { stdout } = await execa("node", ["--require", "tsx/cjs", "-e", program], { env: { XDG_RUNTIME_DIR } });
        assert.equal(stdout, "[[],1]");
      });
    }
  });
});
