import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../../provider/host/wait";
import { otherHost, tryKey } from "../support/packs";
import { Project, scratchFolder } from "../support/project";
import { scenario } from "../support/scenario";

const WORKER = "debian@192.168.125.158";
const KUBELET = "/var/lib/kubelet/pki/kubelet-client-current.pem";
const PKI = "/etc/kubernetes/pki";

/** It notes each of its starts on an NFS volume, with a password that the lab has generated. */
const APP = `
apiVersion: template.openshift.io/v1
kind: Template
metadata: { name: diary }
parameters: [{ name: PASSWORD, generate: expression, from: "[a-z]{12}" }]
objects:
  - apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: diary }
    spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Mi } } }
  - apiVersion: v1
    kind: Secret
    metadata: { name: diary }
    stringData: { PASSWORD: "\${PASSWORD}" }
  - apiVersion: apps/v1
    kind: Deployment
    metadata: { name: diary }
    spec:
      selector: { matchLabels: { app: diary } }
      template:
        metadata: { labels: { app: diary } }
        spec:
          terminationGracePeriodSeconds: 1
          volumes: [{ name: data, persistentVolumeClaim: { claimName: diary } }]
          containers:
            - name: diary
              image: okd-lab.invalid/busybox:stable
              command: [sh, -c, "echo $PASSWORD >>/data/starts && exec sleep 999999"]
              envFrom: [{ secretRef: { name: diary } }]
              volumeMounts: [{ name: data, mountPath: /data }]
`;

scenario("a packed sandbox that starts on another host with no network", function () {
  this.timeout(40 * 60_000);
  const folder = scratchFolder();
  const [pack, bundle] = [join(folder, "class.pack"), join(folder, "tools.bundle")];
  const manifests = [{ path: "apps", namespace: "shop" }];
  const packer = new Project("sandbox");
  const copy = otherHost("student", { startFrom: pack, manifests });
  const inApp = (project: Project, script: string) =>
    eventually(180, () => project.run("kubectl", "exec", "--namespace=shop", "deploy/diary", "--", "sh", "-c", script));
  const up = () => copy.watch("pulumi", "up", "--yes");
  let before: { key: string; hostKey: string; password: string; starts: string; log: string };

  /** Signs a certificate anew, with a life that has ended. */
  async function expire(node: string, file: string, key = file) {
    const old = await packer.lab("ssh", node, "--", `sudo cat ${file}`);
    const sign = `sudo openssl x509 -req -copy_extensions copy -CA ${PKI}/ca.crt -CAkey ${PKI}/ca.key -set_serial 7 -days 0`;
    const ssh = (on: string, command: string, input: string) =>
      packer.attempt("scripts/lab", ["ssh", "--stack", "sandbox", on, "--", command], { input, reject: true });
    const request = await packer.lab(
      "ssh",
      node,
      "--",
      `sudo openssl x509 -in ${file} -key ${key} -x509toreq -copy_extensions copy -ext subjectAltName,extendedKeyUsage`,
    );
    const { stdout } = await ssh("master01", sign, `${request}\n`);
    await ssh(
      node,
      `sudo tee ${file} >/dev/null`,
      `${old.replace(/-----BEGIN CERT[^]*END CERTIFICATE-----/, stdout)}\n`,
    );
  }

  after(() => Promise.all([packer.stopHypervisor(), copy.stopHypervisor()]));

  it("is built with NFS, a further disk, a user, and an app that has written data", async () => {
    for (const project of [packer, copy]) {
      mkdirSync(join(project.folder, "apps"));
      writeFileSync(join(project.folder, "apps/diary.yaml"), APP);
    }
    const nodes = { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: { disks: ["1GiB"] } };
    packer.configure({ nodes, manifests, addons: { nfs: { volumes: 3 } }, users: { student: {} } });
    await packer.watch("scripts/lab", "up", "--stack", "sandbox", "--yes");
    await packer.enter();
    await packer.run("kubectl", "create", "configmap", "note", "--from-literal=text=precious");
    await packer.lab("ssh", "node01", "--", "echo on the further disk | sudo dd status=none of=/dev/vdb");
    const { sshPrivateKey: key, adminPassword: password } = await packer.outputs();
    const { said, hostKey } = await tryKey(packer, WORKER, key);
    assert.match(said, /let in/);
    before = { key, hostKey, password, starts: await inApp(packer, "cat /data/starts"), log: await packer.lab("logs") };
  });

  it("is packed as it runs, with certificates that have run out, and stays as it was", async () => {
    await expire("node01", KUBELET);
    await expire("master01", `${PKI}/apiserver.crt`, `${PKI}/apiserver.key`);
    const boot = () => packer.lab("ssh", "node01", "--", "cat /proc/sys/kernel/random/boot_id");
    const [booted, files] = [await boot(), await packer.leftovers()];
    const said = await packer.watch("scripts/lab", "pack", "--stack", "sandbox", pack);
    assert.match(said, /Wrote .*: 2 nodes[^]*the cluster's CA[^]*cluster-admin/);
    assert.equal(statSync(pack).mode & 0o777, 0o600);
    assert.deepEqual([await boot(), await packer.leftovers()], [booted, files]);
    await packer.lab("bundle", "export", bundle);
    await packer.lab("destroy", "--yes");
  });

  it("starts with plain pulumi up from an empty home and cache, renews them, and runs no playbook", async () => {
    await copy.lab("bundle", "import", bundle);
    copy.configure({ nodes: { master01: { memory: "4GiB", disk: "21GiB" }, node01: {} } });
    await copy.enter();
    const said = await up();
    assert.match(said, /Renewed the certificate of node01[^]*Kubernetes is up|Kubernetes is up[^]*Renewed the cert/);
    assert.doesNotMatch(said, /Building|Fetching|Downloading|Preparing the image/);
    await copy.enter();
    assert.equal(await copy.lab("logs"), before.log);
    assert.match(await copy.lab("ssh", "master01", "--", "df --output=size -BG /"), /21G/);
  });

  it("has the data, and the password that goes with it", async () => {
    const [password] = before.starts.split("\n");
    assert.equal(await inApp(copy, "cat /data/starts"), `${before.starts}\n${password}`);
    const secret = await copy.run("kubectl", "get", "secret/diary", "--namespace=shop", "-o=jsonpath={.data.PASSWORD}");
    assert.equal(atob(secret), password);
    assert.equal(await copy.run("kubectl", "get", "configmap/note", "-o=jsonpath={.data.text}"), "precious");
    assert.equal(await copy.lab("ssh", "node01", "--", "sudo head -n 1 /dev/vdb"), "on the further disk");
    assert.deepEqual(
      JSON.parse(await copy.lab("users", "--json")).map(({ name }: { name: string }) => name),
      ["student"],
    );
  });

  it("has keys of its own, and refuses the packer's", async () => {
    const { said, hostKey } = await tryKey(copy, WORKER, before.key);
    assert.match(said, /Permission denied/);
    assert.notEqual(hostKey, before.hostKey);
    assert.notEqual((await copy.outputs()).adminPassword, before.password);
  });

  it("passes verify, and needs no file for a preview with no change", async () => {
    rmSync(pack);
    assert.match(await copy.lab("verify"), /The lab works/);
    assert.deepEqual(await copy.changes(), []);
  });

  it("shows a new worker in lab diff, which then joins", async () => {
    await copy.commit();
    copy.configure({ nodes: { master01: { memory: "4GiB", disk: "21GiB" }, node01: {}, node02: {} } });
    const compared = await copy.lab("diff", "HEAD");
    assert.match(compared, /node02 is added/);
    assert.doesNotMatch(compared, /refused|installer runs|loses/);
    await up();
    assert.match(await copy.run("kubectl", "get", "nodes"), /node02\.sandbox\.test +Ready/);
  });

  it("follows an edit of the packed app, and rebuilds a packed worker on a fresh disk", async () => {
    const file = join(copy.folder, "apps/diary.yaml");
    writeFileSync(file, readFileSync(file, "utf8").replace("sleep 999999", "sleep 888888"));
    await copy.watch("scripts/lab", "rebuild", "--stack", "student", "node01", "--yes");
    assert.equal(await copy.lab("ssh", "node01", "--", "sudo head -c 20 /dev/vdb | tr -d '\\0'"), "");
    assert.match(await inApp(copy, "tr '\\0' ' ' </proc/1/cmdline; cat /data/starts"), /^sleep 888888 [a-z]{12}\n/);
  });

  it("restores a snapshot, refuses a whole rebuild without the file, and leaves nothing", async () => {
    await copy.lab("snapshot", "save", "clean");
    assert.match(await copy.lab("snapshot", "restore", "clean", "--yes"), /The cluster is healthy/);
    assert.match(
      await copy.fails("scripts/lab", "rebuild", "--stack", "student", "--yes"),
      /class\.pack, which cannot be read/,
    );
    assert.equal((await copy.virsh("list", "--name")).trim().split("\n").length, 3);
    await copy.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await copy.leftovers(), []);
  });
});
