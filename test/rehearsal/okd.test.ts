import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { obtain } from "../../host/artefacts";
import { clusterNodes, logIn } from "../../host/api";
import { waitFor } from "../../host/wait";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { assertDiffAgrees } from "../support/agreement";
import { Project, scratchFolder } from "../support/project";
import { farCertificate, startMirror, startProxy } from "../support/proxy";
import { startRegistry } from "../support/registry";
import { standInGuest } from "./guest";

const LOGIN = "/oauth/authorize?client_id=openshift-challenging-client&response_type=token";
const ROUTER = "quay.io/openshift/origin-haproxy-router:v3.11";
const POD = "quay.io/openshift/origin-pod:v3.11";
const AWKWARD = `it's "$(id)" {{ 1 + 1 }} <&> é日本`;
const NODES = { master01: { role: "master", cpus: 2, memory: "3GiB" }, node01: {}, node02: {} };

describe("the OKD pipeline on three VMs, with stand-ins for CentOS and the installer", function () {
  this.timeout(25 * 60_000);
  this.bail(true);
  const project = new Project("dev");
  const on = (node: string, command: string) => project.lab("ssh", node, "--", command);
  let registry: Awaited<ReturnType<typeof startRegistry>>;
  let output: string;
  let outputs: Record<string, string>;

  const server = () => ({ server: outputs.apiUrl, ca: outputs.caCertificate });

  const stops: (() => unknown)[] = [];
  let proxy: Awaited<ReturnType<typeof startProxy>>;
  /** All that the runs before the successful one have said. */
  let refusals = "";
  // An empty cache, so that every image has to come from the registry.
  const up = ["env", `OKD_LAB_CACHE=${scratchFolder()}`, "pulumi", "up", "--yes", "--skip-preview"] as const;
  const refused = async () => {
    const said = await project.fails(...up);
    refusals += said;
    return said;
  };
  const setSecret = async (key: string, input: string) => {
    const set = await project.attempt("pulumi", ["config", "set", "--secret", "--path", key], { input });
    assert.equal(set.exitCode, 0, set.all);
  };
  const noPlaybookHasRun = async () => assert.match(await project.fails("scripts/lab", "logs"), /No playbook has run/);

  before(async () => {
    const names = new Set(
      Object.values(DEFAULT_IMAGES)
        .flat()
        .filter((name) => name !== ROUTER),
    );
    const far = await farCertificate();
    registry = await startRegistry(5000, [...names], far);
    const packages = "origin-node origin-clients origin-hyperkube ansible dnsmasq iptables-services ".replaceAll(
      " ",
      ".x86_64\n",
    );
    const mirror = await startMirror(8080, { "/repodata/repomd.xml": "", "/packages": packages });
    proxy = await startProxy(3128);
    stops.push(registry.stop, mirror.stop, proxy.stop);
    project.configure({
      allowUndersized: true,
      machine: { cpus: 1, memory: "1GiB", disk: "10GiB" },
      nodes: NODES,
      install: { variables: { note: AWKWARD } },
      sources: {
        guestImage: await obtain(standInGuest, console.error),
        installer: "test/rehearsal/installer",
        images: registry.url,
        rpms: mirror.url,
        client: `${mirror.url}/no-client.tar.gz`,
      },
    });
    await project.enter();
    // The guests reach this end of the private libvirtd's link, and so the proxy, but not the mirror.
    const link = await project.run("ip", "-4", "-o", "address", "show", `okd-v${project.holder}`);
    project.configure({ proxy: { caFile: far.certificate } });
    await setSecret("proxy.url", proxy.url(/inet ([\d.]+)/.exec(link)?.[1] ?? ""));
    await setSecret("install.variables.oreg_auth_password", "registry-hush");
  });

  after(() => Promise.all(stops.map((stop) => stop())));

  it("stops at a missing image before it makes anything", async () => {
    assert.match(await refused(), /FAILED \[image-not-found\] host: Cannot get \S+origin-haproxy-router/);
    assert.deepEqual(await project.leftovers(), []);
    assert.match(proxy.log(), /CONNECT 192.0.2.10:5000/);
    await registry.push(ROUTER);
  });

  it("stops at a firewall on the hypervisor before any package, and prints the cure", async () => {
    const rule = "FORWARD -t mangle -o outside -m conntrack --ctstate NEW -j DROP".split(" ");
    await project.inside("iptables", "-I", ...rule);
    assert.match(await refused(), /FAILED \[host-firewall\] .*DOCKER-USER -i okd-\w+ .*ufw route allow in on okd-/);
    assert.match(refusals, /No image could be prepared, so each node does that work itself/);
    assert.doesNotMatch((await project.leftovers()).join(), /builder/);
    await project.inside("iptables", "-D", ...rule);
  });

  it("stops at a wrong host name before any playbook, and sets a wrong clock", async () => {
    await on("node01", "sudo hostname node01; sudo date -s '-1 hour'");
    const said = await refused();
    assert.deepEqual(said.match(/(?<=^ +)FAILED .*?:/gm)?.slice(0, 2), ["FAILED [hostname-mismatch] node01:"]);
    assert.match(said, /node01: Its clock is 3\d+ seconds behind this host's, and has been set/);
    await noPlaybookHasRun();
    await on("node01", "sudo hostname node01.okd.test");
  });

  it("stops at an image that a node has lost, a blocked port and a stopped NetworkManager, all at once", async () => {
    const rule = "INPUT -p udp --dport 4789 -j DROP";
    await on(
      "node02",
      `sudo sh -c 'docker tag ${POD} aside; docker rmi ${POD}; iptables -I ${rule}; systemctl stop NetworkManager'`,
    );
    const said = await refused();
    assert.match(said, /FAILED \[image-not-found\] node02: .*origin-pod/);
    assert.match(said, /FAILED \[ports-blocked\] master01: It does not reach 4789\/udp on 192.168.123.160, although/);
    assert.match(said, /FAILED \[networkmanager-not-managing\] node02/);
    await noPlaybookHasRun();
    await on(
      "node02",
      `sudo sh -c 'docker tag aside ${POD}; docker rmi aside; iptables -D ${rule}; systemctl start NetworkManager'`,
    );
  });

  it("runs a playbook once, not three times, when its failure is permanent", async () => {
    await on("node02", "sudo touch /root/full");
    assert.match(await refused(), /prerequisites\.yml failed .* after 1 attempt\. Another would[^]*Cause: +disk-full/);
    assert.equal((await project.lab("logs")).match(/^=== started/gm)?.length, 1);
    const { cause, retry, host } = JSON.parse(await project.lab("diagnose", "--json"));
    assert.deepEqual([cause, retry, host], ["disk-full", false, "node02.okd.test"]);
    await on("node02", "sudo rm /root/full");
  });

  it("finishes the lab with plain pulumi up", async () => {
    output = await project.watch(...up);
    outputs = await project.outputs();
    assert.match(output, /OKD is up\. admin has logged in as a cluster-admin/);
    assert.match(output, /https:\/\/master01\.okd\.test:8443\/console/);
    assert.match(output, /192\.168\.123\.159 master01\.okd\.test console\.apps\.okd\.test/);
  });

  it("shows phase, task, attempt and time, and no secret", async () => {
    assert.match(output, /Master Install: Wait for all control plane pods.* \[attempt 2 of 3, \d+m\d\ds\]/);
    const packed = await project.run(
      "tar",
      "-xzOf",
      await project.lab("support", "-o", join(project.root, "support.tgz")),
    );
    assert.match(packed, /no space left on device/);
    assert.match(packed, /^=== node02: journal of docker/m);
    const stored = await project.run("grep", "-rh", "", join(project.root, "home/state"));
    const seen = { refusals, output, packed, stored, log: await project.lab("logs") };
    for (const [where, text] of Object.entries(seen)) {
      // With the hyphen, which base64 lacks: four letters alone turn up in megabytes of ciphertext.
      for (const secret of [outputs.adminPassword, "-hush", "PRIVATE KEY", "$2y$", "client-key-data"]) {
        assert.ok(!text.includes(secret), `${secret} is visible in ${where}`);
      }
    }
  });

  it("hands a variable to the playbook as typed", async () => {
    assert.equal(await on("node01", "sudo cat /root/note"), AWKWARD);
  });

  it("sends yum and Docker through the proxy, and nothing of the lab's own", async () => {
    // Only the proxy has a route to the registry, and only its CA vouches for that.
    await on("node01", "sudo docker pull 192.0.2.10:5000/openshift/origin-haproxy-router:v3.11");
    await on("node01", "sudo docker rmi 192.0.2.10:5000/openshift/origin-haproxy-router:v3.11");
    assert.match(proxy.log(), /GET http:\/\/192.0.2.10:8080\/packages/);
    assert.doesNotMatch(proxy.log(), /(GET|CONNECT) \S*(192\.168\.123\.|okd\.test|127\.0\.0\.1:2\d{4})/);
  });

  it("waits for the control plane, redoes Master Install, and then runs all that follows", async () => {
    const log = await project.lab("logs");
    assert.equal(log.match(/^fatal: .*8443 was refused/gm)?.length, 2);
    const steps = [...log.matchAll(/^TASK \[Set (?!install init)(.*) 'In Progress'\]|^=== (waiting|exit \d+)/gm)];
    assert.deepEqual(
      steps.map((step) => step[1] ?? step[2]),
      [
        ["exit 2", "exit 0"],
        ["Node Bootstrap Preparation", "etcd install", "Master install", "exit 2"],
        ["waiting", "Master install", "exit 2"],
        ["waiting", "Master install", "Master Additional install", "Node Join", "Hosted install", "exit 0"],
      ].flat(),
    );
  });

  for (const node of ["master01", "node01", "node02"]) {
    it(`gives ${node} exactly its role's images, and every node's name`, async () => {
      const said = await on(node, "sudo docker images --format '{{.Repository}}:{{.Tag}}'; echo; cat /etc/hosts");
      const [images, hosts] = said.split("\n\n");
      assert.deepEqual(images.split("\n").sort(), DEFAULT_IMAGES[node === "master01" ? "master" : "worker"]);
      for (const entry of ["159 master01", "158 node01", "160 node02"]) {
        assert.match(hosts, new RegExp(`^192.168.123.${entry}.okd.test `, "m"));
      }
    });
  }

  it("answers DNS for nodes and for any route", async () => {
    const said = await on(
      "node01",
      "for name in node02.okd.test any.apps.okd.test; do getent -s dns ahostsv4 $name; done",
    );
    assert.deepEqual([...new Set(said.match(/^\S+/gm))], ["192.168.123.160", "192.168.123.159"]);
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

  it("changes nothing at a second up", async () => {
    await project.run("pulumi", "preview", "--expect-no-changes");
  });

  it("changes only the admin for a new password, and keeps users added by hand", async () => {
    await project.commit();
    const password = `new ${AWKWARD}`;
    await setSecret("adminPassword", password);
    assert.deepEqual(await assertDiffAgrees(project, 2), ["update Command lab-admin", "update Login lab-login"]);
    const said = await project.up("--diff");
    assert.ok(!(said + (await project.run("pulumi", "stack", "export"))).includes("new it's"));
    assert.equal((await clusterNodes(await logIn(server(), LOGIN, "admin", password))).size, 3);
    await assert.rejects(logIn(server(), LOGIN, "admin", outputs.adminPassword), /refuses the password/);
    await logIn(server(), LOGIN, "guest", "visitor");
  });

  it("goes back to a snapshot, with its disks, clocks and state", async () => {
    await project.lab("snapshot", "save", "clean");
    await on("node01", "sudo rm /root/note");
    await project.run(
      "pulumi",
      "state",
      "delete",
      "--yes",
      /urn:\S+::lab-login/.exec(await project.run("pulumi", "stack", "-u"))?.[0] ?? "",
    );
    assert.match(await project.lab("snapshot", "restore", "clean", "--yes"), /The cluster is healthy/);
    assert.equal(await on("node01", "sudo cat /root/note"), AWKWARD);
    const { healthy, warnings } = JSON.parse(await project.lab("status", "--json"));
    assert.deepEqual([healthy, warnings.filter((text: string) => text.includes("clock"))], [true, []]);
  });

  it("warns of a clock that is behind and a certificate near its end, and start sets the clock", async () => {
    await on("node01", "sudo date -s '-2 hours'");
    const said = await project.lab("status");
    assert.match(said, /warning: node01: Its clock is 7\d+ seconds behind this host's. To set it: scripts\/lab start/);
    // The stand-in's CA has openssl's default of 30 days.
    assert.match(said, /warning: master01: \/etc\/origin\/master\/ca.crt expires on/);
    assert.match(await project.lab("start"), /The cluster is healthy/);
    assert.doesNotMatch(await project.lab("status"), /clock/);
    assert.match(await on("master01", "cat /var/log/oc.log"), /get\ncsr/);
  });

  it("drains and removes a worker without running the installer", async () => {
    const log = await project.lab("logs");
    project.configure({ nodes: { ...NODES, node02: undefined } });
    await project.up();
    assert.match(await on("master01", "cat /var/log/oc.log"), /drain\n[^]*node02\.okd\.test[^]*delete\nnode\nnode02/);
    assert.doesNotMatch(await on("node01", "cat /etc/hosts"), /node02/);
    assert.doesNotMatch((await project.leftovers()).join(), /node02/);
    assert.equal(await project.lab("logs"), log);
  });

  it("builds, preloads and joins a new worker with scaleup.yml alone", async () => {
    const log = await project.lab("logs");
    project.configure({ nodes: { ...NODES, node02: undefined, node03: {} } });
    await project.run(...up);
    const playbooks = (await project.lab("logs")).slice(log.length).match(/(?<=^=== playbooks ).*/gm);
    assert.deepEqual(playbooks, ["playbooks/openshift-node/scaleup.yml"]);
    const { nodes } = JSON.parse(await project.lab("status", "--json"));
    assert.deepEqual(nodes.at(-1), { name: "node03", running: true, ready: true });
    assert.match(await on("node03", "sudo docker images"), /origin-pod/);
    assert.match(await on("node01", "cat /etc/hosts"), /node03/);
  });

  it("destroys nothing in a rebuild that is not agreed to, or whose program is broken", async () => {
    const before = await project.leftovers();
    assert.match(await project.fails("scripts/lab", "rebuild"), /Every node loses its disk.* add --yes/);
    assert.match(await project.fails("scripts/lab", "rebuild", "node09", "--yes"), /has no nodes called node09/);
    project.edit("index.ts", (text) => `process.exit(3);\n${text}`);
    await project.fails("scripts/lab", "rebuild", "--yes");
    project.edit("index.ts", (text) => text.replace("process.exit(3);\n", ""));
    assert.deepEqual(await project.leftovers(), before);
  });

  it("rebuilds for a refused change, with one VM off and one deleted by hand, and can be interrupted", async () => {
    await project.virsh("destroy", "okd-lab-dev-master01");
    await project.virsh("destroy", "okd-lab-dev-node01");
    await project.virsh("undefine", "okd-lab-dev-node01", "--snapshots-metadata");
    const disks = async () => (await project.leftovers()).filter((name) => name.endsWith(".qcow2"));
    const before = await disks();
    project.configure({ domain: "other.test", preparedImages: false });
    const rebuild = project.attempt("scripts/lab", ["rebuild", "--yes"], { detached: true });
    let said = "";
    rebuild.all?.on("data", (chunk) => (said += chunk));
    await waitFor(300, async () => rebuild.exitCode !== null || /Waiting for master01 to boot/.test(said));
    assert.equal(rebuild.exitCode, null, said);
    process.kill(-Number(rebuild.pid), "SIGINT");
    assert.equal((await rebuild).exitCode, 1);
    assert.match(await project.virsh("net-dumpxml", "okd-lab-dev"), /master01\.other\.test/);
    assert.deepEqual(
      (await disks()).filter((name) => before.includes(name)),
      [],
    );
  });

  it("leaves nothing after plain pulumi destroy", async () => {
    await project.run("pulumi", "destroy", "--yes", "--skip-preview");
    assert.deepEqual(await project.leftovers(), []);
  });
});
