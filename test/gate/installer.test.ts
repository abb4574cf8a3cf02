import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readStackFile } from "../../components/config/stack-file";
import { blueprint } from "../../components/distributions";
import type { Blueprint } from "../../components/distributions/distribution";
import { CHECKOUT, InventedLab } from "./invented-lab";

async function ansible(lab: Blueprint, args: string[], inventory = lab.distribution.installer.inventory(lab.plan)) {
  const { exitCode, output } = await (await InventedLab.create(lab)).playbook(inventory, ...args);
  return { exitCode, all: output };
}

const judge = "/stand-ins/first-phases.yml";
const stack = (file: string) => blueprint(readStackFile(readFileSync(file, "utf8"), file).raw, file);

describe("the real openshift-ansible", function () {
  this.timeout(300_000);

  it("accepts the inventory of a joining worker, and takes a user's braces as text", async () => {
    const lab = blueprint({ install: { variables: { note: "{% raw %}{{ 6 * 7 }}{% endraw %}" } } }, "test");
    const { exitCode, all } = await ansible(
      lab,
      [judge],
      lab.distribution.installer.inventory(lab.plan, lab.plan.nodes[2]),
    );
    assert.equal(exitCode, 0, all.slice(-3000));
    assert.ok(all.includes('"note {{ 6 * 7 }}"'));
  });

  const three = stack("examples/Pulumi.three-masters.yaml");
  const crio = { variables: { openshift_node_group_name: "node-config-compute-crio" } };
  const shapes: [string, Blueprint][] = [
    ["the dev stack", stack("Pulumi.dev.yaml")],
    ["the classic example", stack("examples/Pulumi.classic.yaml")],
    ["the all-in-one example", stack("examples/Pulumi.all-in-one.yaml")],
    ["a worker in a group of its own", blueprint({ nodes: { master01: { role: "master" }, batch01: crio } }, "test")],
    ["a name that starts with a digit", blueprint({ nodes: { "01-master": { role: "master" } } }, "test")],
    ["three masters", three],
  ];
  for (const [shape, lab] of shapes) {
    it(`accepts the inventory of ${shape}`, async () => {
      const { exitCode, all } = await ansible(lab, [judge]);
      assert.equal(exitCode, 0, all.slice(-3000));
      assert.match(all, /Health Check +: Complete/);
      const url = lab.distribution.access.endpoints(lab.plan).consoleUrl ?? "";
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
    const runs = lab.distribution.installer.playbooks(lab.plan);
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
      playbooks.filter((playbook) => !existsSync(join(CHECKOUT, playbook))),
      [],
    );
  });
});
