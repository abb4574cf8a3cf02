import assert from "node:assert/strict";
import { addonsOf } from "../../components/addons";
import { blueprint } from "../../components/distributions";

function chosen(config: object, etcd: unknown = true) {
  const lab = blueprint({ ...config, addons: { etcd } }, "test");
  return { ...addonsOf(lab)[0], nodes: lab.plan.nodes };
}

describe("the etcd add-on", () => {
  it("is for OKD and Kubernetes 1.17, and tells a newer lab why not", () => {
    const distribution = "kubernetes";
    for (const config of [{}, { distribution, kubernetesVersion: "1.17" }]) assert.equal(chosen(config).name, "etcd");
    for (const config of [{ distribution }, { distribution, kubernetesVersion: "1.34" }]) {
      assert.throws(() => chosen(config), /addons\.etcd needs OKD or Kubernetes 1\.17: .*CRD/);
    }
  });

  it("preloads on every node the images that its objects name, from the user's mirror", () => {
    const settings = { size: 5, version: "v3.3.10", operatorVersion: "0.9.3" };
    const { images, objects, nodes } = chosen({ sources: { images: "http://mirror.test:5000" } }, settings);
    const spec = (kind: string) => JSON.parse(JSON.stringify(objects.flat().find((each) => each.kind === kind)?.spec));
    const { size, repository, version, pod } = spec("EtcdCluster");
    const named = [spec("Deployment").template.spec.containers[0].image, `${repository}:v${version}`, pod.busyboxImage];
    const paths = ["coreos/etcd-operator:v0.9.3", "coreos/etcd:v3.3.10", "library/busybox:1.28.0-glibc"];
    const expected = paths.map((path, at) => ({
      name: named[at],
      from: { kind: "registry", reference: `mirror.test:5000/${path}`, plainHttp: true },
    }));
    for (const node of nodes) assert.deepEqual(images(node), expected);
    assert.equal(size, 5);
  });
});
