/** A user's way through `lab console`, in the real Chromium and with its certificate checks on. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type execa from "execa";
import { chromium, type Page } from "playwright-core";
import { eventually } from "../../provider/host/wait";
import { type Project, scratchFolder } from "../support/project";

const MASTER = "https://master01.okd.test:8443";
const CONSOLE = "https://console.apps.okd.test/";

/** Starts `lab console` with these further variables. */
type Start = (env: NodeJS.ProcessEnv) => execa.ExecaChildProcess;

/** Gives the page that the command has opened, and the folder of its profile. */
async function openBrowser(start: Start) {
  const TMPDIR = scratchFolder();
  const command = start({ TMPDIR, BROWSER: join(__dirname, "headless-chromium"), DISPLAY: ":99" });
  const portFile = () =>
    readdirSync(TMPDIR)
      .map((name) => join(TMPDIR, name, "DevToolsActivePort"))
      .find(existsSync);
  const ended = command.then(({ all }) => assert.fail(`lab console has ended:\n${all}`));
  const connect = async () => {
    const [port] = readFileSync(portFile() ?? "", "utf8").split("\n");
    const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port}`);
    const [page] = browser.contexts()[0].pages();
    page.setDefaultTimeout(120_000);
    return { command, browser, page, profile: join(portFile() ?? "", "..") };
  };
  return Promise.race([eventually(180, connect), ended]);
}

async function logIn(page: Page, password: string) {
  await page.fill("[name=username]", "admin");
  await page.fill("[name=password]", password);
  await page.click("button");
}

async function assertLogin(page: Page, password: string) {
  await page.waitForURL(`${MASTER}/console/`);
  assert.match(await page.innerText("body"), /The web console/);

  await page.goto(CONSOLE);
  assert.ok(page.url().startsWith(`${MASTER}/login?`), page.url());
  await logIn(page, "another");
  await page.waitForURL(/access_denied/);
  await logIn(page, password);
  await page.waitForURL(CONSOLE);
  assert.equal(await page.innerText("body"), "The cluster console of admin");
}

async function assertOnlyTheLab(page: Page) {
  let visits = 0;
  const local = createServer((_request, response) => response.end(`visit ${++visits}`)).listen(0, "127.0.0.1");
  await once(local, "listening");
  const { port } = local.address() as AddressInfo;
  // A page that has failed to load would interrupt the next one, so each gets a tab of its own.
  const visit = async (url: string) => (await page.context().newPage()).goto(url);
  try {
    for (const place of [`127.0.0.1:${port}`, `localhost:${port}`, "other.test", "master01.okd.test:2379"]) {
      assert.equal((await visit(`http://${place}/`))?.status(), 403, place);
      await assert.rejects(visit(`https://${place}/`), /ERR_TUNNEL_CONNECTION_FAILED/, place);
    }
    assert.equal(visits, 0);
    // The router serves this name too, but its wildcard certificate covers one level only.
    await assert.rejects(visit("https://two.levels.apps.okd.test/"), /ERR_CERT_COMMON_NAME_INVALID/);
  } finally {
    local.close();
  }
}

/** Logs in, tries other hosts, and closes the browser, which must end the command and remove the profile. */
export async function assertBrowserSession(start: Start, password: string) {
  const { command, browser, page, profile } = await openBrowser(start);
  try {
    assert.equal(statSync(profile).mode & 0o777, 0o700);
    await assertLogin(page, password);
    await assertOnlyTheLab(page);
    const session = await browser.newBrowserCDPSession();
    // The browser may be gone before it has answered.
    await session.send("Browser.close").catch(() => undefined);
    const { exitCode, all = "" } = await command;
    assert.equal(exitCode, 0, all);
    assert.ok(!all.includes(password));
    assert.ok(!existsSync(profile));
  } finally {
    command.kill();
  }
}

/** With no display, the command keeps its proxy running until Ctrl-C, and what it prints is enough for a client. */
async function assertProxyAlone(project: Project, start: Start) {
  const command = start({ DISPLAY: "", WAYLAND_DISPLAY: "" });
  let said = "";
  command.all?.on("data", (chunk) => (said += chunk));
  try {
    await eventually(180, async () => assert.match(said, /There is no display[^]*Press Ctrl-C/));
    const proxy = /HTTPS_PROXY=(http:\/\/127\.0\.0\.1:\d+)/.exec(said)?.[1] ?? assert.fail(said);
    const ca = join(project.root, "console-ca.crt");
    await project.run("curl", "-fsS", "--noproxy", "*", "-o", ca, `${proxy}/ca.crt`);
    const through = ["-fsS", "--noproxy", "", "-x", proxy, "--cacert", ca];
    assert.match(await project.run("curl", ...through, `${MASTER}/console/`), /The web console/);
    assert.match(await project.fails("curl", ...through, "https://master01.okd.test:22/"), /403/);
  } finally {
    command.kill("SIGINT");
  }
  assert.equal((await command).exitCode, 0, said);
}

/** `password` is the admin's, of a lab that runs under the default names. */
export async function assertConsoleLogin(project: Project, password: string) {
  const start: Start = (env) =>
    project.attempt(project.command, ["console", "--stack", project.stack], { env: { ...project.env, ...env } });
  await assertBrowserSession(start, password);
  await assertProxyAlone(project, start);
}
