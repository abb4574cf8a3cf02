/** A lab whose hosts are folders. The real installer runs on its first master, and what it asks for is recorded. */
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import execa from "execa";
import { INVENTORY_FOLDER } from "../../common/playbook";
import { masterOf } from "../../components/config/plan";
import type { Blueprint } from "../../components/distributions/distribution";
import { installerFileScripts } from "../../components/distributions/installer-inputs";
import { nodeGroup } from "../../components/distributions/okd/shape";
import { obtain } from "../../provider/cache";
import { scratchFolder } from "../support/project";
import { ansible29, java8, python39 } from "./ansible";
import { facts } from "./facts";

export const CHECKOUT = resolve(process.env.OPENSHIFT_ANSIBLE_DIR ?? "");

/** A `package` is installed, and a `download` must only be there to install. */
export interface Ask {
  kind: "package" | "download" | "program" | "library" | "image";
  name: string;
  /** The host that needs it. A pod's image has `labels` instead, and is needed on every node that has them. */
  host?: string;
  labels?: Record<string, string>;
  /** The task, as a file of the installer and a line. */
  by: string;
}

/** The programs that stand-ins/program.sh has, whether this machine has them or not. */
const INVENTED =
  `createrepo curl docker getsebool hostname htpasswd ip iptables journalctl keytool mpathconf nmcli oc repoquery restorecon rpm
  semanage setsebool sysctl systemctl timedatectl update-ca-trust which yum`.split(/\s+/);

/** Ansible tries these, and must do without them. */
const LEFT_OUT = ["file", "lsattr", "unzip"];

export class InventedLab {
  private constructor(
    private readonly master: string,
    private readonly environment: Record<string, string>,
    readonly folder: string,
  ) {}

  /** Its hosts are as the guest image leaves them, but that the first master has the plan's `install.files`. */
  static async create({ plan }: Blueprint, folder = scratchFolder()) {
    const tools: string[] = [];
    for (const tool of [ansible29, java8, python39]) tools.push(await obtain(tool, console.error));
    const [ansible, JAVA] = tools;
    const environment = { INSTALLER: CHECKOUT, READABLE: tools.join("\n"), PYTHON: `${ansible}/bin/python`, JAVA };
    const lab = new InventedLab(masterOf(plan).fqdn, environment, folder);
    for (const name of ["bin", "cluster"]) mkdirSync(lab.shared(name), { recursive: true });
    for (const name of new Set([...readdirSync("/usr/bin"), ...readdirSync("/usr/sbin"), ...INVENTED])) {
      if (!LEFT_OUT.includes(name)) symlinkSync("/stand-ins/program.sh", lab.shared(`bin/${name}`));
    }
    const hosts = plan.nodes.map((node) => [node.fqdn, { facts: facts(node), group: nodeGroup(plan, node) }]);
    const names = plan.nodes.map(({ address, fqdn }) => `${address} ${fqdn}\n`);
    writeFileSync(lab.shared("hosts.json"), JSON.stringify(Object.fromEntries(hosts)));
    writeFileSync(lab.shared("hosts"), `127.0.0.1 localhost\n${names.join("")}`);
    const pair = ["-keyout", lab.shared("any.key"), "-out", lab.shared("any.crt")];
    await execa("openssl", [
      "req",
      "-x509",
      "-newkey",
      "rsa:2048",
      "-nodes",
      "-subj",
      `/CN=any.${plan.domain}`,
      ...pair,
    ]);
    for (const { fqdn } of plan.nodes) mkdirSync(join(folder, "hosts", fqdn), { recursive: true });
    for (const { fqdn } of plan.nodes) await lab.script(fqdn, "PATH=/usr/bin /stand-ins/centos.sh");
    await lab.script(lab.master, installerFileScripts(plan)?.script ?? `mkdir -p ${INVENTORY_FOLDER}`);
    return lab;
  }

  private shared(name: string) {
    return join(this.folder, "shared", name);
  }

  private async run(host: string, command: string[], input = "") {
    writeFileSync(this.shared("asked"), "");
    const inside = {
      HOST: host,
      HOME: "/root",
      PATH: "/shared/bin",
      PYTHON: this.environment.PYTHON,
      JAVA: this.environment.JAVA,
      LC_ALL: "C.UTF-8",
      PYTHONDONTWRITEBYTECODE: "1",
      // As provider/playbook/job.sh has them.
      ANSIBLE_CONFIG: "/opt/okd-lab/installer/ansible.cfg",
      ANSIBLE_CACHE_PLUGIN: "memory",
      ANSIBLE_CALLBACK_WHITELIST: "none",
    };
    const env = ["/usr/bin/env", "-i", ...Object.entries(inside).map((pair) => pair.join("="))];
    const { exitCode, all = "" } = await execa(
      join(__dirname, "confined.sh"),
      [this.folder, host, ...env, ...command],
      {
        env: this.environment,
        input,
        all: true,
        reject: false,
      },
    );
    const lines = readFileSync(this.shared("asked"), "utf8").split("\n").filter(Boolean);
    return { exitCode, output: all, asks: lines.map((line): Ask => JSON.parse(line)) };
  }

  /** Runs a script that must succeed, and gives what it has asked for. */
  async script(host: string, text: string) {
    const { exitCode, output, asks } = await this.run(host, ["/bin/bash", "-s"], text);
    assert.equal(exitCode, 0, output);
    return asks;
  }

  playbook(inventory: string, ...args: string[]) {
    const path = `${INVENTORY_FOLDER}/running.yml`;
    writeFileSync(join(this.folder, "hosts", this.master, path), inventory);
    const ansible = [this.environment.PYTHON, "/stand-ins/playbook.py", "-i", path];
    return this.run(this.master, [...ansible, "-e", "ansible_become=false", ...args]);
  }

  /** A file that a host has outside /etc and /usr, or has been given there. */
  read(host: string, path: string) {
    const [, top, ...rest] = path.split("/");
    const root = ["etc", "usr"].includes(top) ? `layers/${host}/-${top}/upper` : `hosts/${host}/${top}`;
    return readFileSync(join(this.folder, root, ...rest), "utf8");
  }

  /** The labels that the installer has given each node. */
  nodeLabels(): Record<string, Record<string, string>> {
    const files = readdirSync(this.shared("cluster")).filter((name) => name.startsWith("node "));
    const nodes = files.map((name) => JSON.parse(readFileSync(this.shared(`cluster/${name}`), "utf8")).metadata);
    return Object.fromEntries(nodes.map(({ name, labels }) => [name, labels]));
  }
}
