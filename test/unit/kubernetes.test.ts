import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { asInput } from "../../common/shell";
import { blueprint } from "../../components/distributions";
import { preloadScript } from "../../components/distributions/scripts";
import { refusalsOf } from "../support/mocks";

function lab(kubernetesVersion?: string): ReturnType<typeof blueprint> {
  return blueprint({ distribution: "kubernetes", kubernetesVersion }, "test");
}

function fixedSettings(version?: string): Record<string, string> {
  const { plan, distribution } = lab(version);
  return distribution.installer.fixedSettings(plan);
}

function refusals(olds: Record<string, string>, version?: string): Promise<string> {
  return refusalsOf("Playbook", { fixedSettings: olds }, { fixedSettings: fixedSettings(version) });
}

/** The calls that a script makes. */
function calls(script: string): string {
  const input = `SOURCES=(source) NAMES=(name) CONFIGS=(id) MANIFESTS=(id)
    for program in kubectl docker ctr; do eval "$program() { echo $program \\"\\$@\\" >&2; }"; done
    ${asInput(script)}`;
  const { status, stderr } = spawnSync("bash", ["-s"], { input, encoding: "utf8" });
  assert.equal(status, 0, stderr);
  return stderr;
}

describe("the kubernetes distribution", () => {
  for (const [version, exact, runtime, pause, puller, drainFlag] of [
    ["1.34", "1.34.3", "containerd", "3.10.1", "ctr", "--delete-emptydir-data"],
    ["1.17", "1.17.5", "docker", "3.1", "docker", "--delete-local-data"],
  ]) {
    it(`gives ${version} its own runtime, programs and images`, () => {
      const { plan, distribution } = lab(version);
      assert.equal(distribution.guest.runtime(plan), runtime);
      for (const artefact of [distribution.image.base(plan), distribution.access.client(plan).programs]) {
        assert.deepEqual(JSON.stringify(artefact).match(/(?<=kubernetes-client=)[\d.]+/g), [exact]);
      }
      assert.equal(JSON.stringify(distribution.image.base(plan)).includes("cgroup_hierarchy=0"), version === "1.17");
      assert.equal(distribution.guest.tools(plan).busybox.name, "okd-lab.invalid/busybox:stable");
      for (const node of plan.nodes) {
        const names = distribution.guest.images(plan, node).map(({ name }) => name.split("/")[1]);
        for (const name of ["busybox:stable", `pause:${pause}`, `kube-proxy:v${exact}`])
          assert.ok(names.includes(name));
      }
    });

    it(`preloads and drains a ${version} node with the programs that it has`, () => {
      const { plan, distribution } = lab(version);
      assert.match(calls(preloadScript(distribution.guest.runtime(plan))), new RegExp(`^(${puller} .*\n){3,4}$`));
      const has = `ctr() { [ "$4" = list ] && echo name type id; }; docker() { [ "$1" = inspect ] && echo 'id [name]'; }\n`;
      assert.equal(calls(has + preloadScript(distribution.guest.runtime(plan))), "");
      assert.match(calls(distribution.installer.drain(plan, plan.nodes[1])), new RegExp(` drain ${drainFlag} `));
    });
  }

  it("keeps the inventory variables of a 1.34 lab", () => {
    const { plan, distribution } = lab();
    assert.deepEqual(distribution.installer.variables(plan), {
      ansible_user: "debian",
      ansible_become: true,
      ansible_python_interpreter: "/usr/bin/python3",
      master_address: plan.nodes[0].address,
      service_range: "10.96.0.0/12",
      image_repository: "okd-lab.invalid",
      kubernetes_version: "v1.34.3",
      etcd_version: "3.4.16",
      coredns_version: "1.8.4",
    });
  });

  it("refuses another version for a built lab", async () => {
    assert.equal(await refusals(fixedSettings(), "1.34"), "");
    assert.match(await refusals(fixedSettings(), "1.17"), /kubernetesVersion would change from 1.34 to 1.17/);
    assert.match(await refusals(fixedSettings("1.17")), /kubernetesVersion would change from 1.17 to 1.34/);
  });

  it("fixes the version and the service range as two settings", () => {
    assert.deepEqual(fixedSettings("1.17"), {
      kubernetesVersion: "1.17",
      "install.variables.service_range": "10.96.0.0/12",
    });
  });
});
