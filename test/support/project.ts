import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import execa from "execa";
import { parse, stringify } from "yaml";
import { PACKAGE_ROOT } from "../../common/paths";
import { pulumiVariables } from "./toolchain";

export function scratchFolder() {
  return mkdtempSync(join(tmpdir(), "t"));
}

export function copyCheckout(to: string, without: string[] = []) {
  const filter = (path: string) => !["node_modules", ".git", ...without].includes(basename(path));
  cpSync(PACKAGE_ROOT, to, { recursive: true, preserveTimestamps: true, filter });
}

export const GIT_IDENTITY = [
  "-c",
  "user.name=test",
  "-c",
  "user.email=test@example.test",
  "-c",
  "commit.gpgsign=false",
];

export async function commitAll(cwd: string) {
  for (const args of ["init -q -b main", "add -A", "commit -q --allow-empty -m change"]) {
    await execa("git", [...GIT_IDENTITY, ...args.split(" ")], { cwd });
  }
}

/** A step of Pulumi's JSON preview, as `op Type name`. */
export function stepLine({ op, urn }: { op: string; urn: string }) {
  const [, , type, name] = urn.split("::");
  return `${op} ${type.split(":").at(-1)} ${name}`;
}

/** A copy of the checkout with a home of its own, used as a person would use it. */
export class Project {
  readonly root = scratchFolder();
  env: NodeJS.ProcessEnv = { ...process.env, ...pulumiVariables(this.root), OKD_LAB_HOME: join(this.root, "home") };

  /** `folder` is a project that exists already, in place of the copy. */
  constructor(
    readonly stack: string,
    readonly folder = "",
  ) {
    if (folder) return;
    this.folder = join(this.root, "project");
    copyCheckout(this.folder);
    symlinkSync(join(PACKAGE_ROOT, "node_modules"), join(this.folder, "node_modules"));
  }

  /** Commits all that is there, in a repository that is made if need be. */
  commit() {
    return commitAll(this.folder);
  }

  /** Takes back every change since the last commit. */
  async revert() {
    await this.run("git", "reset", "--hard");
    await this.run("git", "clean", "-fd");
  }

  edit(path: string, change: (text: string) => string) {
    writeFileSync(join(this.folder, path), change(readFileSync(join(this.folder, path), "utf8")));
  }

  get command() {
    return existsSync(join(this.folder, "scripts/lab")) ? "scripts/lab" : "node_modules/.bin/okd-lab";
  }

  /** The process that keeps the private libvirtd's namespaces. */
  get holder() {
    return readFileSync(join(this.root, "home/hypervisor/holder.pid"), "utf8").trim();
  }

  /** Runs a program where the guests' networks are. */
  inside(...command: string[]) {
    return this.run("nsenter", "-t", this.holder, "-n", ...command);
  }

  /** Ends the private libvirtd and its guests, so that a failed scenario leaves its memory and addresses to the next. */
  async stopHypervisor() {
    const folder = join(this.root, "home/hypervisor");
    const script = join(PACKAGE_ROOT, "provider/libvirt/private-daemon/hypervisor.sh");
    if (existsSync(folder)) await this.run("bash", script, "stop", folder);
  }

  get stackFile() {
    return join(this.folder, `Pulumi.${this.stack}.yaml`);
  }

  /** Sets keys in the stack file, and removes those that are undefined. */
  configure(config: Record<string, unknown>) {
    const file = parse(readFileSync(this.stackFile, "utf8"));
    for (const [key, value] of Object.entries(config)) file.config[`okd-lab:${key}`] = value;
    writeFileSync(this.stackFile, stringify(file));
  }

  async setSecret(key: string, input: string) {
    const { exitCode, all } = await this.attempt("pulumi", ["config", "set", "--secret", "--path", key], { input });
    assert.equal(exitCode, 0, all);
  }

  /** Runs another program than index.ts. Pulumi would look for the project's tsconfig in that program's folder. */
  useProgram(path: string) {
    this.edit("Pulumi.yaml", (text) => stringify({ ...parse(text), main: path, runtime: "nodejs" }));
  }

  attempt(program: string, args: string[], options: execa.Options = {}) {
    return execa(program, args, {
      cwd: this.folder,
      env: this.env,
      all: true,
      reject: false,
      stdin: options.input ? "pipe" : "ignore",
      ...options,
    });
  }

  async run(program: string, ...args: string[]) {
    const { exitCode, stdout, all } = await this.attempt(program, args);
    assert.equal(exitCode, 0, `${program} ${args.join(" ")}\n${all}`);
    return stdout;
  }

  /** Like `run`, but gives what it said on both streams. */
  async succeeds(program: string, ...args: string[]) {
    const { exitCode, all = "" } = await this.attempt(program, args);
    assert.equal(exitCode, 0, `${program} ${args.join(" ")}\n${all}`);
    return all;
  }

  /** Runs what must fail, and gives all that it said. */
  async fails(program: string, ...args: string[]) {
    const { exitCode, all = "" } = await this.attempt(program, args);
    assert.notEqual(exitCode, 0, `${program} ${args.join(" ")} did not fail\n${all}`);
    assert.doesNotMatch(all, /\n\s+at .*:\d+:\d+/, "no stack trace");
    return all;
  }

  /** Like `run`, for minutes of work whose output should show as it comes. */
  async watch(program: string, ...args: string[]) {
    const child = this.attempt(program, args);
    child.all?.pipe(process.stderr, { end: false });
    const { exitCode, all = "" } = await child;
    assert.equal(exitCode, 0, `${program} ${args.join(" ")} failed. Its output ends with:\n${all.slice(-3000)}`);
    return all;
  }

  lab(verb: string, ...args: string[]) {
    return this.run(this.command, verb, "--stack", this.stack, ...args);
  }

  /** `eval "$(scripts/lab env)"` */
  async enter() {
    const script = 'lines=$("$1" env --stack "$0") && eval "$lines" && env -0';
    const lines = (await this.run("bash", "-c", script, this.stack, this.command)).split("\0").filter(Boolean);
    this.env = Object.fromEntries(lines.map((line) => line.split(/=(.*)/s, 2)));
  }

  up(...args: string[]) {
    return this.run("pulumi", "up", "--yes", "--skip-preview", ...args);
  }

  async outputs() {
    return JSON.parse(await this.run("pulumi", "stack", "output", "--json", "--show-secrets"));
  }

  /** What a preview would do, as sorted lines of `op Type name`. */
  async changes(...args: string[]) {
    const { steps = [] } = JSON.parse(await this.run("pulumi", "preview", "--json", ...args));
    return (steps as { op: string; urn: string }[])
      .filter(({ op }) => ["create", "update", "replace", "delete"].includes(op))
      .map(stepLine)
      .sort();
  }

  virsh(...args: string[]) {
    return this.run("virsh", "--quiet", ...args);
  }

  /** Every domain, network and pool on the hypervisor, and every file under its images folder. */
  async leftovers() {
    const lists = await Promise.all(
      ["list", "net-list", "pool-list"].map((list) => this.virsh(list, "--all", "--name")),
    );
    const images = join(this.root, "home/hypervisor/var/lib/libvirt/images");
    const files = await this.attempt("find", [images, "-mindepth", "1", "-printf", "%P\\n"]);
    return [...lists, files.stdout].join("\n").split(/\s+/).filter(Boolean);
  }
}
