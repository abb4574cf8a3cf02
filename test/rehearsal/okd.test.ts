import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { clusterNodes, logIn } from "../../host/api";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { Project } from "../support/project";
import { assertNoSecretShows, AWKWARD, MASTER, type Rehearsal, setSecret, startRehearsal, upCommand } from "./lab";

const LOGIN = "/oauth/authorize?client_id=openshift-challenging-client&response_type=token";

describe("the OKD pipeline on one VM, with stand-ins for CentOS and the installer (each step needs the one before)", function () {
  this.timeout(45 * 60_000);
  this.bail(true);
  const project = new Project("dev");
  const on = (node: string, command: string) => project.lab("ssh", node, "--", command);
  const server = () => ({ server: outputs.apiUrl, ca: outputs.caCertificate });
  let rehearsal: Rehearsal;
  let output: string;
  let outputs: Record<string, string>;

  before(async () => {
    rehearsal = await startRehearsal(project, { nodes: { master01: MASTER }, preparedImages: false });
  });
  after(() => rehearsal?.stop());

  it("builds the lab with plain pulumi up", async () => {
    output = await project.watch(...upCommand());
    outputs = await project.outputs();
    assert.match(output, /OKD is up\. admin has logged in as a cluster-admin/);
    assert.match(output, /https:\/\/master01\.okd\.test:8443\/console/);
    assert.match(output, /192\.168\.123\.159 master01\.okd\.test console\.apps\.okd\.test/);
  });

  it("shows phase, task, attempt and time, and no secret", async () => {
    assert.match(output, /Master Install: Wait for all control plane pods.* \[attempt 2 of 3, \d+m\d\ds\]/);
    assert.match(await assertNoSecretShows(project, output), /^=== master01: journal of docker/m);
  });

  it("hands a variable to the playbook as typed", async () => {
    assert.equal(await on("master01", "sudo cat /root/note"), AWKWARD);
  });

  it("sends yum and Docker through the proxy, and nothing of the lab's own", async () => {
    // Only the proxy has a route to the registry, and only its CA vouches for that.
    const image = "192.0.2.10:5000/openshift/origin-haproxy-router:v3.11";
    await on("master01", `sudo docker pull ${image} && sudo docker rmi ${image}`);
    assert.match(rehearsal.proxy.log(), /GET http:\/\/192.0.2.10:8080\/packages/);
    assert.doesNotMatch(rehearsal.proxy.log(), /(GET|CONNECT) \S*(192\.168\.123\.|okd\.test|127\.0\.0\.1:2\d{4})/);
  });

  it("waits for the control plane, redoes Master Install, and then runs all that follows", async () => {
    const log = await project.lab("logs");
    assert.equal(log.match(/^fatal: .*8443 was refused/gm)?.length, 1);
    const steps = [...log.matchAll(/^TASK \[Set (?!install init)(.*) 'In Progress'\]|^=== (waiting|exit \d+)/gm)];
    assert.deepEqual(
      steps.map((step) => step[1] ?? step[2]),
      [
        ["exit 0"],
        ["Node Bootstrap Preparation", "etcd install", "Master install", "exit 2"],
        ["waiting", "Master install", "Master Additional install", "Node Join", "Hosted install", "exit 0"],
      ].flat(),
    );
  });

  it("preloads the master's images, and answers DNS for any route", async () => {
    const said = await on(
      "master01",
      "sudo docker images --format '{{.Repository}}:{{.Tag}}'; echo; getent -s dns ahostsv4 any.apps.okd.test",
    );
    const [images, address] = said.split("\n\n");
    assert.deepEqual(images.split("\n").sort(), [...new Set(Object.values(DEFAULT_IMAGES).flat())].sort());
    assert.match(address, /^192\.168\.123\.159 /);
  });

  it("stores a password that htpasswd accepts", async () => {
    const file = join(project.root, "htpasswd");
    writeFileSync(file, `${await on("master01", "sudo cat /etc/origin/master/htpasswd")}\n`);
    const verify = async (input: string) =>
      (await project.attempt("htpasswd", ["-vi", file, "admin"], { input })).exitCode;
    assert.equal(await verify(outputs.adminPassword), 0);
    assert.notEqual(await verify("another"), 0);
  });

  it("has the binding in the API server, and no rights for a user without one", async () => {
    const url = "https://127.0.0.1:6443/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/okd-lab-admin";
    const binding = JSON.parse(await on("master01", `curl -sk -H 'Authorization: Bearer stand-in' ${url}`));
    assert.equal(binding.roleRef.name, "cluster-admin");
    assert.deepEqual(binding.subjects, [{ kind: "User", apiGroup: "rbac.authorization.k8s.io", name: "admin" }]);
    await on("master01", "sudo htpasswd -b /etc/origin/master/htpasswd guest visitor");
    await assert.rejects(clusterNodes(await logIn(server(), LOGIN, "guest", "visitor")), /answers 403/);
  });

  it("is healthy, and runs oc on the master when the client cannot be downloaded", async () => {
    assert.equal(JSON.parse(await project.lab("status", "--json")).healthy, true);
    assert.equal(await project.run("oc", "get", "a b", "$(id)"), "get\na b\n$(id)");
  });

  it("changes only the admin for a new password, and keeps users added by hand", async () => {
    const password = `new ${AWKWARD}`;
    await setSecret(project, "adminPassword", password);
    assert.deepEqual(await project.changes(), ["update Command lab-admin", "update Login lab-login"]);
    const said = await project.up("--diff");
    assert.ok(!(said + (await project.run("pulumi", "stack", "export"))).includes("new it's"));
    assert.equal((await clusterNodes(await logIn(server(), LOGIN, "admin", password))).size, 1);
    await assert.rejects(logIn(server(), LOGIN, "admin", outputs.adminPassword), /refuses the password/);
    await logIn(server(), LOGIN, "guest", "visitor");
  });

  it("leaves nothing after plain pulumi destroy", async () => {
    await project.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await project.leftovers(), []);
  });
});
