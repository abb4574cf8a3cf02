import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import execa from "execa";
import { type Blueprint, blueprint } from "../../distributions";
import { disabledChecks } from "../../distributions/okd/variables";
import { obtain } from "../../host/artefacts";
import type { Node } from "../../plan/plan";
import { readStackFile } from "../../plan/stack-file";
import { scratchFolder } from "../support/project";
import { ansible29 } from "./ansible";

const checkout = resolve(process.env.OPENSHIFT_ANSIBLE_DIR ?? "");

/** A CentOS 7.9 guest of this size, as Ansible's fact cache would hold it after a preload. */
function facts({ fqdn, name, address, memoryMiB, diskGiB }: Node) {
  const all = {
    distribution: "CentOS",
    distribution_version: "7.9",
    distribution_major_version: "7",
    os_family: "RedHat",
    architecture: "x86_64",
    kernel: "3.10.0-1160.el7.x86_64",
    pkg_mgr: "yum",
    service_mgr: "systemd",
    python: { version: { major: 2 } },
    python_version: "2.7.5",
    selinux: { status: "enabled", mode: "enforcing", type: "targeted" },
    system_vendor: "QEMU",
    product_name: "KVM",
    product_version: "1",
    virtualization_type: "kvm",
    virtualization_role: "guest",
    fqdn,
    nodename: fqdn,
    hostname: name,
    default_ipv4: { address, interface: "eth0", mtu: 1500 },
    all_ipv4_addresses: [address],
    memtotal_mb: memoryMiB - 370,
    mounts: [{ mount: "/", size_total: diskGiB * 2 ** 30, size_available: (diskGiB - 10) * 2 ** 30 }],
  };
  const prefixed = Object.entries(all).map(([key, value]) => [`ansible_${key}`, value]);
  return { ...Object.fromEntries(prefixed), module_setup: true, _ansible_facts_gathered: true };
}

async function ansible({ plan, distribution }: Blueprint, args: string[], inventory = distribution.inventory(plan)) {
  const home = scratchFolder();
  const prefix = await obtain(ansible29, console.error);
  const write = (name: string, text: string) => writeFileSync(join(home, name), text, { mode: 0o755 });
  for (const folder of ["bin", "pythons", "ansible/facts"]) mkdirSync(join(home, folder), { recursive: true });
  write("inventory.yml", inventory);
  write(
    "hosts.txt",
    ["127.0.0.1 localhost", ...plan.nodes.map(({ address, fqdn }) => `${address} ${fqdn}`), ""].join("\n"),
  );
  write("bin/systemctl", "#!/bin/sh\necho ActiveState=active\n");
  const docker = {
    Driver: "overlay2",
    DriverStatus: [["Backing Filesystem", "xfs"]],
    OperatingSystem: "CentOS Linux 7",
  };
  write("bin/docker", `#!/bin/sh\necho '${JSON.stringify({ ...docker, KernelVersion: "3.10.0-1160" })}'\n`);
  for (const node of plan.nodes) write(`ansible/facts/${node.fqdn}`, JSON.stringify(facts(node)));
  for (const name of ["localhost", ...plan.nodes.map(({ fqdn }) => fqdn)]) {
    symlinkSync(join(__dirname, "host.sh"), join(home, "pythons", name));
  }
  const local = {
    ansible_connection: "local",
    ansible_become: false,
    ansible_python_interpreter: `${home}/pythons/{{ inventory_hostname }}`,
    ansible_remote_tmp: `${home}/remote`,
    // This one needs yum.
    openshift_disable_check: [...disabledChecks(plan), "package_availability"],
  };
  const env = { HOME: home, TMPDIR: home, PREFIX: prefix, OPENSHIFT_ANSIBLE_DIR: checkout, LC_ALL: "C.UTF-8" };
  const path = `${home}/bin:${prefix}/bin:/usr/sbin:/usr/bin:/sbin:/bin`;
  const command = ["ansible-playbook", "-i", join(home, "inventory.yml"), "-e", JSON.stringify(local), ...args];
  const { exitCode, all = "" } = await execa(join(__dirname, "confined.sh"), command, {
    cwd: checkout,
    env: { ...env, PATH: path, ANSIBLE_CONFIG: join(checkout, "ansible.cfg"), ANSIBLE_CALLBACK_WHITELIST: "none" },
    stdin: "ignore",
    all: true,
    reject: false,
  });
  return { exitCode, all };
}

const judge = join(__dirname, "judge.yml");
const stack = (file: string) => blueprint(readStackFile(readFileSync(file, "utf8"), file).raw, file);

describe("the real openshift-ansible", function () {
  this.timeout(300_000);

  const cases = { "Pulumi.dev.yaml": 9, "examples/Pulumi.all-in-one.yaml": 9, "examples/Pulumi.classic.yaml": 24 };
  for (const [file, count] of Object.entries(cases)) {
    it(`accepts the inventory of ${file}, and resolves only images that the master gets`, async () => {
      const lab = stack(file);
      const { exitCode, all } = await ansible(lab, [judge]);
      assert.equal(exitCode, 0, all.slice(-3000));
      assert.match(all, /Health Check +: Complete/);
      const resolved = [...all.matchAll(/"resolved (.*)"/g)].flatMap(([, names]) => names.split(" "));
      assert.equal(resolved.length, count);
      const preloaded = lab.distribution.images(lab.plan, lab.plan.nodes[0]).map(({ name }) => name);
      // The monitoring operator adds the tags itself, and two names get their component only where they are used.
      const forms = preloaded
        .flatMap((name) => [name, name.replace(/:.*/, "")])
        .flatMap((name) => [name, name.replace("docker.io/", "")]);
      const names = resolved.flatMap((name) =>
        ["haproxy-router", "docker-registry"].map((part) => name.replace("${component}", part)),
      );
      assert.deepEqual(
        names.filter((name) => !forms.includes(name)),
        [],
      );
    });
  }

  it("accepts the inventory of a joining worker, and takes a user's braces as text", async () => {
    const lab = blueprint({ install: { variables: { note: "{% raw %}{{ 6 * 7 }}{% endraw %}" } } }, "test");
    const { exitCode, all } = await ansible(lab, [judge], lab.distribution.inventory(lab.plan, lab.plan.nodes[2]));
    assert.equal(exitCode, 0, all.slice(-3000));
    assert.ok(all.includes('"note {{ 6 * 7 }}"'));
  });

  const three = stack("examples/Pulumi.three-masters.yaml");
  const infra = blueprint({ nodes: { master01: { role: "master" }, infra01: { role: "infra" }, node01: {} } }, "test");
  const crio = { variables: { openshift_node_group_name: "node-config-compute-crio" } };
  const shapes: [string, Blueprint, Node?][] = [
    ["an infra node", infra],
    ["an infra node that joins", infra, infra.plan.nodes[1]],
    ["a worker in a group of its own", blueprint({ nodes: { master01: { role: "master" }, batch01: crio } }, "test")],
    ["a name that starts with a digit", blueprint({ nodes: { "01-master": { role: "master" } } }, "test")],
    ["three masters", three],
    ["a worker that joins three masters", three, three.plan.nodes.at(-1)],
  ];
  for (const [shape, lab, joining] of shapes) {
    it(`accepts the inventory of ${shape}`, async () => {
      const { exitCode, all } = await ansible(lab, [judge], lab.distribution.inventory(lab.plan, joining));
      assert.equal(exitCode, 0, all.slice(-3000));
      assert.match(all, /Health Check +: Complete/);
      const url = lab.distribution.endpoints(lab.plan).consoleUrl ?? "";
      assert.ok(all.includes(`"console ${url}"`), all.slice(-3000));
    });
  }

  it("rejects an inventory that is wrong", async () => {
    const { exitCode, all } = await ansible(
      blueprint({ install: { variables: { openshift_image_tag: "v3.10" } } }, "test"),
      [judge],
    );
    assert.equal(exitCode, 2);
    assert.match(all, /openshift_image_tag/);
  });

  it("has our phases in our order, and every playbook that we resume with", async () => {
    const on = [
      "metering_install",
      "metrics_install_metrics",
      "logging_install_logging",
      "monitor_availability_install",
      "enable_olm",
      "management_install_management",
      "descheduler_install",
      "node_problem_detector_install",
      "autoheal_deploy",
      "cluster_autoscaler_install",
    ];
    const variables = Object.fromEntries(on.map((name) => [`openshift_${name}`, true]));
    const lab = blueprint(
      {
        install: { components: ["monitoring", "service-catalog", "metrics-server"] },
        nodes: Object.fromEntries(three.plan.nodes.map(({ name, role }) => [name, { role }])),
      },
      "test",
    );
    // Some of these are refused in a config, but the phases know them all.
    lab.plan.install.variables = variables;
    const runs = lab.distribution.runs(lab.plan);
    const { all } = await ansible(lab, ["--list-tasks", runs.install.playbook]);
    const markers = [...new Set(all.match(/Set .* 'In Progress'/g))].filter((task) => !/NFS|GlusterFS/.test(task));
    assert.deepEqual(
      runs.install.phases.map(({ marker }) => marker),
      markers.map((task) => `TASK [${task}]`),
    );
    const playbooks = Object.values(runs).flatMap(({ playbook, phases }) => [
      playbook,
      ...phases.flatMap(({ resume = [] }) => resume),
    ]);
    assert.deepEqual(
      playbooks.filter((playbook) => !existsSync(join(checkout, playbook))),
      [],
    );
  });
});
