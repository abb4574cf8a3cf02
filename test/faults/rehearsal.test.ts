import assert from "node:assert/strict";
import { waitFor } from "../../provider/host/wait";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { assertNoSecretShows, AWKWARD, MASTER, type Rehearsal, startRehearsal, upCommand } from "../rehearsal/lab";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";

const ROUTER = "quay.io/openshift/origin-haproxy-router:v3.11";
const POD = "quay.io/openshift/origin-pod:v3.11";
const NODES = { master01: MASTER, node01: {}, node02: {} };

scenario("the OKD rehearsal on three VMs, with broken hosts and nodes", function () {
  this.timeout(60 * 60_000);
  const project = new Project("dev");
  const on = (node: string, command: string) => project.lab("ssh", node, "--", command);
  const up = upCommand();
  let rehearsal: Rehearsal;
  /** All that the runs before the successful one have said. */
  let refusals = "";
  const refused = async () => {
    const said = await project.fails(...up);
    refusals += said;
    return said;
  };
  const noPlaybookHasRun = async () => assert.match(await project.fails("scripts/lab", "logs"), /No playbook has run/);

  before(async () => {
    rehearsal = await startRehearsal(project, { nodes: NODES }, [ROUTER]);
  });
  after(() => Promise.all([rehearsal?.stop(), project.stopHypervisor()]));

  it("stops at a missing image before it makes anything", async () => {
    assert.match(await refused(), /FAILED \[image-not-found\] host: Cannot get \S+origin-haproxy-router/);
    assert.deepEqual(await project.leftovers(), []);
    assert.match(rehearsal.proxy.log(), /CONNECT 192.0.2.10:5000/);
    await rehearsal.registry.push(ROUTER);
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

  it("finishes the lab, and has shown no secret in any failure", async () => {
    const output = await project.watch(...up);
    assert.match(output, /OKD is up/);
    assert.match(await assertNoSecretShows(project, refusals + output), /no space left on device/);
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

  it("goes back to a snapshot, with its disks, clocks and state", async () => {
    await project.lab("snapshot", "save", "clean");
    await on("node01", "sudo rm /root/note");
    await project.run(
      "pulumi",
      "state",
      "delete",
      "--yes",
      "--target-dependents",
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
