import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clusterNodes, logIn } from "../../provider/kube/api";
import { faultsIn, type Recorded } from "../contract/judge";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { certificateFolder } from "../support/certificates";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";
import { assertConsoleLogin } from "./console";
import { importInventory, USERS } from "./imported";
import { assertNoSecretShows, AWKWARD, MASTER, type Rehearsal, startRehearsal, upCommand } from "./lab";

const LOGIN = "/oauth/authorize?client_id=openshift-challenging-client&response_type=token";
const API_NAME = "api.corp.test";
const DEAD_ROUTER =
  /The router does not answer: .*\n +State: +The DeploymentConfig default\/router has 0 of 1 pods ready\.\n +The pod router-1 is ImagePullBackOff.*\n +Cause: +image-not-found.*\n +Remedy: /;

scenario("the OKD pipeline on one VM, with stand-ins for CentOS and the installer", function () {
  this.timeout(45 * 60_000);
  const project = new Project("dev");
  const on = (node: string, command: string) => project.lab("ssh", node, "--", command);
  const server = () => ({ server: outputs.apiUrl, ca: outputs.caCertificate });
  const setRouter = (state: "running" | "unpullable") =>
    on("master01", `sudo python3 /opt/okd-lab/installer/files/hosted.py apps.okd.test ${state}`);
  const accepts = async (user: string, input: string) => {
    const file = join(project.root, "htpasswd");
    writeFileSync(file, `${await on("master01", "sudo cat /etc/origin/master/htpasswd")}\n`);
    return (await project.attempt("htpasswd", ["-vi", file, user], { input })).exitCode === 0;
  };
  const localFile = (name: string) => readFileSync(join(inventoryFolder, "certs", name), "utf8").trim();
  const up = upCommand();
  let inventoryFolder: string;
  let rehearsal: Rehearsal;
  let output: string;
  let outputs: Record<string, string>;

  before(async () => {
    const { folder, install } = await importInventory(project);
    inventoryFolder = folder;
    Object.assign(install.variables, { stand_in_router: "unpullable", openshift_master_cluster_hostname: API_NAME });
    const usual = { domain: undefined, network: undefined, nodes: { master01: MASTER } };
    rehearsal = await startRehearsal(project, { ...usual, preparedImages: false, install });
  });
  after(() => rehearsal?.stop());

  it("fails plain pulumi up with a diagnosis when the installer has passed and the router has not rolled out", async () => {
    const run = project.attempt(up[0], up.slice(1));
    run.all?.pipe(process.stderr, { end: false });
    const { exitCode, all = "" } = await run;
    output = all;
    assert.notEqual(exitCode, 0);
    assert.match(output, /Waiting for the router, the registry and the cluster console/);
    assert.match(output, DEAD_ROUTER);
    assert.match(output, /The registry does not answer[^]*It is reached through the router/);
    assert.doesNotMatch(output, /OKD is up|The web console does not answer|\n\s+at .*:\d+:\d+/);
  });

  it("tells the same in status, and fails start", async () => {
    const { healthy, services } = JSON.parse(await project.lab("status", "--json"));
    assert.equal(healthy, false);
    assert.deepEqual(
      services.map(({ name, healthy }: { name: string; healthy: boolean }) => `${name} ${healthy}`),
      ["router false", "registry false", "web console true", "cluster console false"],
    );
    const said = await project.fails("scripts/lab", "start");
    assert.match(said, DEAD_ROUTER);
    assert.doesNotMatch(said, /The cluster is healthy/);
  });

  it("finishes the lab with plain pulumi up once the router runs", async () => {
    await setRouter("running");
    assert.deepEqual(await project.changes(), ["update Health lab-health"]);
    output += await project.watch(...up);
    outputs = await project.outputs();
    assert.match(output, /OKD is up\. admin has logged in as a cluster-admin/);
    assert.match(output, /https:\/\/master01\.okd\.test:8443\/console/);
    assert.match(output, /192\.168\.123\.159 master01\.okd\.test api\.corp\.test console\.apps\.okd\.test/);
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
    assert.ok(await accepts("admin", outputs.adminPassword));
    assert.ok(!(await accepts("admin", "another")));
  });

  it("leads the cluster's own name to the master, and past the proxy", async () => {
    for (const source of ["files", "dns"]) {
      assert.match(await on("master01", `getent -s ${source} ahostsv4 ${API_NAME}`), /^192\.168\.123\.159 /);
    }
    assert.match(await on("master01", "sudo grep NO_PROXY /etc/okd-lab-proxy"), /NO_PROXY=\S*,api\.corp\.test/);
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

  it("ends start when all four answer, and has a preview notice a router that has died", async () => {
    assert.match(await project.lab("start"), /The cluster is healthy/);
    await setRouter("unpullable");
    assert.deepEqual(await project.changes(), ["update Health lab-health"]);
    await setRouter("running");
  });

  it("logs in through lab console", () => assertConsoleLogin(project, outputs.adminPassword));

  it("installs again for a new certificate, and keeps every user but the one who has left the config", async () => {
    const oldKey = localFile("site.key");
    certificateFolder("login.corp.test", inventoryFolder);
    const rerun = ["Playbook lab-install", "Playbook lab-prerequisites", "Script lab-installer-files"];
    assert.deepEqual(
      await project.changes(),
      rerun.map((step) => `update ${step}`),
    );
    project.edit("Pulumi.dev.yaml", (text) =>
      text.replace("unpullable", "running").replace(/ +cy:\n +secure: .*\n/, ""),
    );
    output += await project.up("--diff");
    assert.equal((await on("master01", "sudo cat /etc/origin/master/runs")).split("\n").length, 3);
    for (const [user, [password]] of Object.entries(USERS))
      assert.equal(await accepts(user, password), user !== "cy", user);
    assert.ok(await accepts("admin", outputs.adminPassword));
    assert.ok(await accepts("guest", "visitor"));
    assert.notEqual(await on("master01", "sudo cat /etc/origin/named_certificates/site.key"), oldKey);
  });

  it("has the inventory's files on the master for root alone, and in no log", async () => {
    const logs = await on("master01", "sudo sh -c 'cat /var/log/okd-lab/*; journalctl --no-pager'");
    const texts = [
      output,
      logs,
      await assertNoSecretShows(project, output),
      await project.run("pulumi", "stack", "export"),
    ];
    for (const name of ["site.crt", "site.key"]) {
      const [path, content] = [`/var/lib/okd-lab/files/${name}`, localFile(name)];
      assert.equal(await on("master01", `sudo cat ${path}`), content);
      assert.equal(await on("master01", `sudo stat -c '%U %a' ${path}`), "root 600");
      for (const part of [content.split("\n")[5], Buffer.from(content).toString("base64").slice(200, 260)]) {
        assert.deepEqual(
          texts.map((text) => text.includes(part)),
          [false, false, false, false],
        );
      }
    }
  });

  it("changes only the admin for a new password, and keeps users added by hand", async () => {
    const password = `new ${AWKWARD}`;
    await project.setSecret("adminPassword", password);
    assert.deepEqual(await project.changes(), ["update Command lab-admin", "update Login lab-login"]);
    const said = await project.up("--diff");
    assert.ok(!(said + (await project.run("pulumi", "stack", "export"))).includes("new it's"));
    assert.equal((await clusterNodes(await logIn(server(), LOGIN, "admin", password))).size, 1);
    await assert.rejects(logIn(server(), LOGIN, "admin", outputs.adminPassword), /refuses the password/);
    await logIn(server(), LOGIN, "guest", "visitor");
  });

  it("gives users passwords beside the inventory's, and takes one away without touching another", async () => {
    const logins = async () =>
      (await project.lab("users", "--csv"))
        .split("\n")
        .slice(1)
        .map((row) => row.split(","));
    project.configure({ users: { student: { count: 2 }, reviewer: { project: false } } });
    const said = await project.up("--diff");
    const [reviewer, ...students] = await logins();
    assert.deepEqual(
      students.map(([name, , own]) => [name, own]),
      [
        ["student01", "student01"],
        ["student02", "student02"],
      ],
    );
    for (const [name, password] of [reviewer, ...students]) {
      await assert.rejects(clusterNodes(await logIn(server(), LOGIN, name, password)), /answers 403/);
      assert.ok(!said.includes(password));
    }
    project.configure({ users: { student: { count: 2 } } });
    await project.up();
    assert.deepEqual(await logins(), students);
    assert.ok(!(await accepts(reviewer[0], reviewer[1])));
    for (const [name, password] of [...students, ["guest", "visitor"]]) assert.ok(await accepts(name, password), name);
  });

  it("refuses to pack a lab that has been given logins, and says which", async () => {
    const said = await project.fails("scripts/lab", "pack", join(project.root, "lab.pack"));
    assert.match(said, /the proxy's login[^]*the inventory variable oreg_auth_password/);
    assert.doesNotMatch(said, /-hush/);
  });

  it("has sent only what OKD 3.11's API takes", async () => {
    const lines = (await on("master01", "sudo cat /etc/origin/master/requests.jsonl")).split("\n");
    const all: (Recorded & { client: string })[] = lines.map((line) => JSON.parse(line));
    const isOurs = ({ client }: (typeof all)[0]) => client === "" || client.startsWith("curl/");
    // Of what Pulumi's Kubernetes plugin sends, only the objects are ours. Its discovery and its parameters are its own.
    const objects = all
      .filter((request) => !isOurs(request) && request.method === "POST")
      .map((request) => ({ ...request, url: request.url.split("?")[0] }));
    const judged = [...all.filter(isOurs), ...objects];
    for (const part of ["/oauth/", "/nodes", "/deploymentconfigs/", "/events", "/console/", "/clusterrolebindings"]) {
      assert.ok(
        judged.some(({ url }) => url.includes(part)),
        part,
      );
    }
    assert.deepEqual(faultsIn(judged), []);
  });

  it("leaves nothing after plain pulumi destroy", async () => {
    await project.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await project.leftovers(), []);
  });
});
