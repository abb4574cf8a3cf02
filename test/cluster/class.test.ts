import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tools } from "../../components/distributions/kubernetes/artefacts";
import { RELEASES } from "../../components/distributions/kubernetes/releases";
import { obtain } from "../../provider/cache";
import { eventually } from "../../provider/host/wait";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

/** No node can reach a registry, so a pod runs this only if it was preloaded. */
const IMAGE = "registry.example.test/team/web";
const MASTER = { role: "master", cpus: 2, memory: "3GiB" };

const app = (greeting: string) => `
apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  selector: { matchLabels: { app: web } }
  template:
    metadata: { labels: { app: web } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: web
          image: ${IMAGE}
          command: [sh, -c, "mkdir /www && echo ${greeting} >/www/index.html && exec httpd -f -p 8080 -h /www"]
          readinessProbe: { tcpSocket: { port: 8080 } }
---
apiVersion: v1
kind: Service
metadata: { name: web }
spec:
  selector: { app: web }
  ports: [{ port: 80, targetPort: 8080 }]
`;

scenario("a class on a real sandbox", function () {
  this.timeout(40 * 60_000);
  const project = new Project("sandbox");
  const up = () => project.watch("scripts/lab", "up", "--stack", "sandbox", "--yes");
  const onWorker = (command: string) => project.lab("ssh", "node01", "--", command);
  const appFile = join(project.folder, "apps/web.yaml");
  const answer = () => project.run("kubectl", "get", "--raw", "/api/v1/namespaces/shop/services/web:80/proxy/");
  const logins = async () => JSON.parse(await project.lab("users", "--json")) as { name: string }[];
  const as = (user: string, ...args: string[]) =>
    ["kubectl", `--kubeconfig=${join(project.root, user)}`, ...args] as const;

  before(async () => {
    const { from } = tools(RELEASES["1.34"]).busybox;
    assert.ok(from.kind === "archive");
    const copy = join(project.root, "images", `${IMAGE}:latest`);
    for (const folder of [copy, dirname(appFile)]) mkdirSync(folder, { recursive: true });
    await project.run(
      "skopeo",
      "copy",
      `docker-archive:${await obtain(from.build, console.error)}/${from.file}`,
      `dir:${copy}`,
    );
    writeFileSync(appFile, app("hello"));
    project.configure({
      nodes: { master01: MASTER, node01: { disks: ["1GiB"] } },
      users: { student: { count: 12 } },
      manifests: [{ path: "apps/", namespace: "shop" }],
      sources: { images: join(project.root, "images") },
    });
  });
  after(() => project.stopHypervisor());

  it("comes up with twelve users and an app that answers", async () => {
    assert.doesNotMatch(await up(), /PRIVATE KEY/);
    await project.enter();
    assert.equal((await logins()).length, 12);
    assert.equal(Object.keys((await project.outputs()).users).length, 12);
    await eventually(30, async () => assert.equal(await answer(), "hello"));
    assert.deepEqual(await project.changes(), []);
  });

  it("lets a user deploy into their own project, and nowhere else", async () => {
    for (const user of ["student03", "student12"])
      writeFileSync(join(project.root, user), await project.lab("kubeconfig", user));
    const own = join(project.root, "own.yaml");
    writeFileSync(own, app("mine").replace("image:", "imagePullPolicy: Never\n          image:"));
    await project.run(...as("student03", "apply", "-f", own));
    await project.run(...as("student03", "rollout", "status", "deployment/web", "--timeout=5m"));
    assert.match(await project.run("kubectl", "get", "pods", "--namespace=student03"), /web-.* Running/);
    const elsewhere = [
      ["apply", "-f", own, "--namespace=student04"],
      ["get", "secrets", "--namespace=kube-system"],
      ["create", "namespace", "more"],
      ["label", "namespace", "student03", "pod-security.kubernetes.io/enforce-"],
      ["run", "root", `--image=${IMAGE}`, "--privileged"],
    ];
    for (const args of elsewhere) assert.match(await project.fails(...as("student03", ...args)), /Forbidden/);
  });

  it("follows an edit of the app, and the removal of one user, which it names as a loss", async () => {
    const before = await logins();
    writeFileSync(appFile, app("changed"));
    project.configure({ users: { student: { count: 11 } } });
    assert.deepEqual(await project.changes(), [
      "delete Project lab-project-student12",
      "update Deployment lab-manifests-shop/Deployment/web",
      "update Logins lab-logins",
    ]);
    assert.match(await up(), /Data is lost: the project student12 is deleted/);
    await eventually(60, async () => assert.equal(await answer(), "changed"));
    assert.deepEqual(await logins(), before.slice(0, 11));
    assert.match(await project.fails(...as("student12", "get", "pods")), /Forbidden/);
    assert.match(await project.run(...as("student03", "get", "pods")), /web-.* Running/);
  });

  it("removes the app, and keeps a disk's data over the restart that another disk causes", async () => {
    await onWorker("sudo sh -c 'mkfs.ext4 -q /dev/vdb && mount /dev/vdb /mnt && echo kept >/mnt/file && umount /mnt'");
    project.configure({ manifests: undefined, nodes: { master01: MASTER, node01: { disks: ["1GiB", "2GiB"] } } });
    const boot = await onWorker("cat /proc/sys/kernel/random/boot_id");
    await up();
    assert.equal(await project.run("kubectl", "get", "deployments,services", "--namespace=shop", "-o", "name"), "");
    assert.notEqual(await onWorker("cat /proc/sys/kernel/random/boot_id"), boot);
    assert.equal(
      await onWorker("readlink -f /dev/disk/by-id/virtio-disk1 /dev/disk/by-id/virtio-disk2"),
      "/dev/vdb\n/dev/vdc",
    );
    assert.equal(await onWorker("sudo sh -c 'mount /dev/vdb /mnt && cat /mnt/file'"), "kept");
  });

  it("removes the last users with their projects", async () => {
    project.configure({ users: undefined });
    await up();
    assert.doesNotMatch(await project.run("kubectl", "get", "namespaces"), /student/);
    if (process.env.BENCH_USERS) await project.watch("scripts/bench-users", "sandbox");
  });

  it("is destroyed", async () => {
    await project.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await project.leftovers(), []);
  });
});
