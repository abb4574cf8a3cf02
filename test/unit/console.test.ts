import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { rootCertificates } from "node:tls";
import execa from "execa";
import openConsole from "../../cli/commands/console";
import { findDestination } from "../../common/remote";
import { blueprint } from "../../components/distributions";
import { browserDestinations, consoleUrl, ownAuthorities } from "../../components/distributions/consoles";
import { serveConsole } from "../../provider/console";
import { findBrowser } from "../../provider/console/find-browser";
import { instructions } from "../../provider/console/instructions";
import type { LabSite } from "../../provider/console/pages";
import { requireRunning } from "../../provider/console/running";
import type { Powered } from "../../provider/health/power";
import { waitFor } from "../../provider/host/wait";
import { scratchFolder } from "../support/project";

const labWith = (variables: object) => blueprint({ install: { variables } }, "test");
const ENTRANCE = { consoleUrl: "https://master01.okd.test:8443/console", apiUrl: "https://192.168.123.159:8443" };

describe("lab console", () => {
  let saved: NodeJS.ProcessEnv;
  let folder: string;
  let site: LabSite;

  const install = (name: string, script = "") => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return path;
  };
  /** Starts the command's work on loopback. `stop` is Ctrl-C. */
  const serve = (wantsBrowser = true) => {
    const session = { said: "", stop: () => {}, ended: Promise.resolve() };
    const say = (message: string) => void (session.said += `${message}\n`);
    const stopped = new Promise<void>((resolve) => (session.stop = resolve));
    const request = { ...ENTRANCE, site, address: { host: "127.0.0.1", port: 0 }, wantsBrowser };
    session.ended = serveConsole(request, { progress: say, tell: say, warn: say }, stopped);
    return session;
  };
  const until = async (done: () => boolean) => assert.ok(await waitFor(60, async () => done(), 0.02));

  beforeEach(() => {
    [saved, folder] = [{ ...process.env }, scratchFolder()];
    site = { destinations: browserDestinations(labWith({})), authorities: [rootCertificates[0]] };
    Object.assign(process.env, {
      HOME: folder,
      OKD_LAB_HOME: folder,
      FLATPAK_SYSTEM_DIR: folder,
      DISPLAY: ":99",
      BROWSER: "",
    });
  });
  afterEach(() => {
    for (const name of Object.keys(process.env)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, saved);
  });

  it("opens the web console, or the cluster console where only that is installed", () => {
    const noWeb = { openshift_web_console_install: false };
    assert.deepEqual(
      [{}, noWeb, { ...noWeb, openshift_console_install: false }].map((variables) => consoleUrl(labWith(variables))),
      [ENTRANCE.consoleUrl, "https://console.apps.okd.test/", undefined],
    );
  });

  it("reaches the API and the router, and no add-on's own port", () => {
    const destinations = browserDestinations(blueprint({ addons: { registry: true } }, "test"));
    assert.deepEqual(
      destinations.map(({ port }) => port),
      [8443, 80, 443],
    );
  });

  it("leads a twin's own host names to the lab", () => {
    const names = {
      openshift_master_cluster_public_hostname: "paas.site.test",
      openshift_console_hostname: "ui.site.test",
    };
    const destinations = browserDestinations(labWith(names));
    assert.equal(consoleUrl(labWith(names)), "https://paas.site.test:8443/console");
    assert.equal(consoleUrl(labWith({ ...names, openshift_web_console_install: false })), "https://ui.site.test/");
    assert.equal(findDestination(destinations, "paas.site.test", 8443)?.address, "192.168.123.159");
    assert.equal(findDestination(destinations, "ui.site.test", 443)?.address, "192.168.123.159");
    assert.equal(findDestination(destinations, "other.site.test", 443), undefined);
  });

  it("trusts the CAs of the user's serving certificates, and takes nothing else from their files", () => {
    const [root, intermediate, ldap] = rootCertificates;
    const key = "-----BEGIN PRIVATE KEY-----\naHVzaA==\n-----END PRIVATE KEY-----";
    const labOf = (ca: string) => {
      for (const [name, text] of Object.entries({ ca, ldap, key })) writeFileSync(join(folder, name), text);
      const at = (name: string) => `{{ inventory_dir }}/${name}`;
      const certificate = { certfile: at("key"), keyfile: at("key"), cafile: at("ca") };
      const expressions = {
        openshift_master_named_certificates: [{ ...certificate, names: ["paas.site.test"] }],
        openshift_hosted_router_certificate: certificate,
        openshift_master_ldap_ca_file: at("ldap"),
      };
      return blueprint({ install: { files: folder, expressions } }, "test");
    };
    assert.deepEqual(
      ownAuthorities(labOf(`\uFEFFBag Attributes\n${root}\n${key}\n${intermediate}`.replaceAll("\n", "\r\n"))),
      [root, intermediate].map((pem) => new X509Certificate(pem).toString()),
    );
    assert.throws(() => ownAuthorities(labOf(root.replace(/\n.*\n/, "\n"))), /cafile names has a damaged certificate/);
  });

  it("says that a Kubernetes lab has no console, and that a lab is not built", async () => {
    const invocation = (stack: string) => ({ stack, args: [], from: folder });
    await assert.rejects(openConsole(invocation("sandbox")), /sandbox has no web console.*Kubernetes/);
    await assert.rejects(openConsole(invocation("dev")), /dev has no machines. Run: .* up/);
  });

  it("refuses a lab that is stopped, and an address in the stack file that no VM of the lab has", () => {
    const check = (host: string, power: string) =>
      requireRunning(site.destinations, [{ connection: { host }, power } as Powered], assert.fail);
    check("192.168.123.159", "running");
    assert.throws(() => check("192.168.123.159", "off"), /The lab is stopped. Run: .* start/);
    assert.throws(() => check("192.168.124.159", "running"), /addresses that the built lab lacks/);
  });

  it("takes the browser that BROWSER names, and never one whose profile it cannot set up", () => {
    process.env.PATH = folder;
    const [firefox, chrome] = [install("firefox"), install("google-chrome")];
    symlinkSync(firefox, join(folder, "x-www-browser"));
    install("xdg-open");
    const found = (BROWSER: string) => {
      const warnings: string[] = [];
      Object.assign(process.env, { BROWSER });
      const browser = findBrowser((warning) => warnings.push(warning));
      return [browser?.path, browser?.family, warnings.length];
    };
    assert.deepEqual(found(""), [chrome, "chromium", 0]);
    assert.deepEqual(found("missing:firefox %s"), [firefox, "firefox", 0]);
    assert.deepEqual(found("x-www-browser"), [join(folder, "x-www-browser"), "firefox", 0]);
    assert.deepEqual(found("xdg-open"), [chrome, "chromium", 1]);
  });

  it("keeps a flatpak's profile where that can read it", () => {
    install(".local/share/flatpak/exports/bin/org.mozilla.firefox");
    process.env.BROWSER = "org.mozilla.firefox";
    assert.equal(findBrowser(assert.fail)?.profileParent, join(folder, ".var/app/org.mozilla.firefox/cache"));
  });

  it("ends the browser with its helpers on Ctrl-C, and removes the profile", async () => {
    const [args, helper] = [join(folder, "args"), join(folder, "helper")];
    process.env.BROWSER = install("chromium", `echo "$@" >${args}; sleep 600 & echo $! >${helper}; wait`);
    const session = serve();
    await until(() => existsSync(helper) && readFileSync(helper, "utf8") !== "");
    const given = readFileSync(args, "utf8");
    const profile = /--user-data-dir=(\S+)/.exec(given)?.[1] ?? "";
    assert.ok(existsSync(profile));
    assert.doesNotMatch(given, /ignore-certificate/);
    assert.equal(given.includes("--no-sandbox"), process.getuid?.() === 0);
    session.stop();
    await session.ended;
    assert.ok(!existsSync(profile));
    const status = await execa("cat", [`/proc/${readFileSync(helper, "utf8").trim()}/status`], { reject: false });
    assert.doesNotMatch(status.stdout, /sleeping/);
  });

  const failures: Record<string, [() => unknown, RegExp]> = {
    "no display": [() => Object.assign(process.env, { DISPLAY: "", WAYLAND_DISPLAY: "" }), /There is no display/],
    "no browser": [() => (process.env.PATH = folder), /Found no Chromium/],
    "a browser that fails": [
      () => (process.env.BROWSER = install("chromium", "echo cannot open display >&2; exit 3")),
      /chromium has failed \(status 3\).\ncannot open display/,
    ],
  };
  for (const [name, [arrange, reason]] of Object.entries(failures)) {
    it(`keeps the proxy running with ${name}, and says how to use it`, async () => {
      arrange();
      const session = serve();
      await until(() => session.said.includes("Ctrl-C"));
      const script = /http:\S+proxy.pac/.exec(session.said)?.[0] ?? "";
      const served = await (await fetch(script)).text();
      session.stop();
      await session.ended;
      assert.match(session.said, reason);
      assert.match(served, /master01\.okd\.test/);
      await assert.rejects(fetch(script));
    });
  }

  it("tells what a classroom's address exposes, and nothing of the kind on loopback", () => {
    const classroom = instructions(site, ENTRANCE, "192.0.2.1", 3128);
    assert.match(classroom, /http:\/\/192.0.2.1:3128\/proxy.pac[^]*HTTPS_PROXY=http:\/\/192.0.2.1:3128\n/);
    assert.match(classroom, /Anyone who can reach 192.0.2.1:3128 .* 80, 443, 8443.*\n.* \*\.apps\.okd\.test/);
    assert.doesNotMatch(instructions(site, ENTRANCE, "127.0.0.1", 3128), /Anyone/);
  });
});
