import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { quote } from "../../common/shell";
import { blueprint } from "../../components/distributions";
import { packageAccessScript } from "../../components/distributions/inspection";
import { readResults } from "../../provider/preflight/results";
import { DEFAULT_IMAGES } from "../fixtures/images";
import { writeFiles } from "../support/file-server";
import { Project } from "../support/project";
import { scenario } from "../support/scenario";
import { OUTSIDE, StockMachine, WORK } from "./machine";

const LAB = "okd-lab-dev";
const MASTER = `${LAB}-master01`;
const VIRSH = "LC_ALL=C virsh -q -c qemu:///system";
const SSH =
  "ssh -i ~/guest_key -o UserKnownHostsFile=~/guest_hosts -o KexAlgorithms=curve25519-sha256 centos@192.168.123.159";
const UP = "scripts/lab up --yes --skip-preview";
const DESTROY = "scripts/lab destroy --yes --skip-preview";

const CONFIG = {
  nodes: { master01: { role: "master", address: "192.168.123.159" } },
  machine: { cpus: 1, memory: "256MiB", disk: "5GiB" },
  allowUndersized: true,
  preparedImages: false,
  sources: {
    guestImage: `${WORK}/guest.qcow2`,
    rpms: `http://${OUTSIDE}:8080`,
    // Nothing reads these here, but the preflight looks for each.
    images: `${WORK}/okd-lab/images`,
    installer: `${WORK}/okd-lab/images`,
  },
};

scenario("an ordinary user on a stock Debian 13 in German, with polkit, AppArmor and firewalld", function () {
  this.timeout(60 * 60_000);
  const project = new Project("dev");
  const host = new StockMachine(project);
  const mirror = createServer((_request, response) => response.end());

  const inGuest = (script: string) => host.run(`echo ${quote(script)} | ${SSH} sudo bash`);
  const denials = () => host.run(`sudo journalctl -b _TRANSPORT=audit + _TRANSPORT=kernel | grep DENIED || true`);
  /** Runs each command with sudo that a message has, as it is printed, and once even if it is printed again. */
  const follow = async (message: string, commands: RegExp) => {
    const found = [...new Set(message.match(commands))];
    assert.ok(found.length, `no advice in: ${message}`);
    await host.run(found.join("\n"));
  };
  const wayOut = async () => {
    const lab = blueprint(CONFIG, "The test");
    const [finding] = readResults(await inGuest(packageAccessScript(lab, LAB, lab.plan.nodes[0]) ?? ""), "master01");
    return finding;
  };
  const assertWayOut = async () => {
    const { status, message } = await wayOut();
    assert.equal(status, "ok", message);
  };
  const assertConsoleCollected = async () => {
    assert.match(await host.fails("LC_ALL=C cat /var/log/libvirt/qemu/*.console.log"), /Permission denied/);
    await host.run("rm -f support.tgz; scripts/lab support --output support.tgz");
    assert.match(await host.run("tar -xOf support.tgz --wildcards '*/master01-console.log'"), /The tiny guest is up/);
  };
  const assertNothingLeft = async () => {
    const left = await host.run(`for list in list net-list pool-list; do ${VIRSH} $list --all --name; done
      ip -o link show type bridge; sudo nft list ruleset
      sudo find /etc/libvirt /etc/apparmor.d/libvirt /var/lib/libvirt /var/log/libvirt -name '*okd-lab*' -o -name 'libvirt-*.files'`);
    // libvirt keeps QEMU's own log and the fixed part of the AppArmor profile of every VM. The `.files` part names disks.
    const ours = left.split("\n").filter((line) => /okd-|libvirt-/.test(line) && !line.endsWith(`/${MASTER}.log`));
    assert.deepEqual(ours, []);
  };

  before(async () => {
    project.useProgram("test/host/program.ts");
    project.configure(CONFIG);
    const images = Object.values(DEFAULT_IMAGES).flat();
    writeFiles(project.folder, Object.fromEntries(images.map((name) => [`images/${name}/manifest.json`, ""])));
    await once(mirror.listen(8080), "listening");
    await host.start();
  });
  after(async () => {
    mirror.close();
    await host.stop();
  });

  it("is the machine that it claims to be", async () => {
    const said = await host.run(`id; echo $LANG; virsh --version; cat /sys/module/apparmor/parameters/enabled
      sudo firewall-cmd --state`);
    assert.match(said, /^uid=1000.*\nde_DE.UTF-8\n11\.3\.\d+\nY\nrunning$/);
  });

  it("is told to start libvirt and to join its group, and each time only what is left to do", async () => {
    const first = await host.fails("scripts/lab doctor");
    assert.match(first, /programs: All are installed[^]*Start libvirt[^]*Join the group/);
    await follow(first, /sudo systemctl .*/g);
    const second = await host.fails("scripts/lab doctor");
    assert.doesNotMatch(second, /systemctl/);
    await follow(second, /sudo usermod .*/g);
    assert.match(await host.run("scripts/lab doctor"), /Nothing stands in the way/);
    assert.match(await host.fails(`${VIRSH} pool-uuid none`), /nicht gefunden/, "the daemon speaks German");
  });

  it("is refused a storagePath in their private home, until they follow the advice", async () => {
    const doctor = `cp Pulumi.dev.yaml Pulumi.home.yaml; echo "  okd-lab:storagePath: $HOME/disks" >>Pulumi.home.yaml
      scripts/lab doctor --stack home`;
    const said = await host.fails(doctor);
    assert.match(said, /may not enter \/home\/tester/);
    await follow(said, /sudo setfacl .*/g);
    await host.run(doctor);
  });

  it("gets a guest under AppArmor, on a backing chain in a new pool", async () => {
    await host.run(UP);
    const xml = await host.run(`${VIRSH} dumpxml ${MASTER}`);
    assert.match(xml, /<backingStore type='file'[^]*\/base-/);
    assert.match(await host.run(`${VIRSH} dominfo ${MASTER}`), /Security label: libvirt-\S+ \(enforcing\)/);
    assert.doesNotMatch(await denials(), /\/var\/lib\/libvirt\/images/);
  });

  it("resolves the node and any route, with an empty answer for IPv6", async () => {
    const said = await host.run(`host -t A master01.okd.test 192.168.123.1; host a.b.apps.okd.test 192.168.123.1`);
    assert.match(
      said,
      /master01.okd.test has address 192.168.123.159[^]*a.b.apps.okd.test has address 192.168.123.159/,
    );
    assert.doesNotMatch(said, /NXDOMAIN/);
  });

  it("has a way out through firewalld", assertWayOut);

  it("gets the guest's memory back from a snapshot", async () => {
    await inGuest("echo before >/run/mark");
    assert.doesNotMatch(await host.run("scripts/lab snapshot save one"), /warning/);
    await inGuest("echo after >/run/mark");
    await host.run("scripts/lab snapshot restore one --yes");
    assert.equal(await inGuest("cat /run/mark"), "before");
  });

  it("resizes the guest", async () => {
    await host.run(`sed -i 's/256MiB/384MiB/; s/5GiB/6GiB/' Pulumi.dev.yaml; ${UP}`);
    const [memoryKiB, diskBytes] = (
      await inGuest("read -r _ memory _ </proc/meminfo; echo $memory $(($(</sys/block/vda/size) * 512))")
    )
      .split(/\s+/)
      .map(Number);
    assert.ok(memoryKiB > 256 * 1024, `${memoryKiB} KiB`);
    assert.equal(diskBytes, 6 * 2 ** 30);
  });

  it("collects the guest's console, whose file is root's", assertConsoleCollected);

  it("starts the lab after a reboot of the host, which has saved the guest while it was paused", async () => {
    await host.run(`${VIRSH} suspend ${MASTER}; ${VIRSH} managedsave ${MASTER}`);
    await host.reboot();
    assert.match(await host.run("scripts/lab status"), /Next: scripts\/lab start/);
    await host.run("scripts/lab start");
    assert.equal(await host.run(`${VIRSH} domstate ${MASTER}`), "running");
  });

  describe("with libvirt's nftables backend, as Fedora has it, and no firewalld", () => {
    before(async () => {
      await host.run(`echo 'firewall_backend = "nftables"' | sudo tee -a /etc/libvirt/network.conf
        sudo systemctl disable --now firewalld; sudo systemctl restart libvirtd`);
      assert.match(await host.run(`${VIRSH} net-list; sudo nft list table ip libvirt_network`), /iif(name)? "okd-/);
      await assertWayOut();
    });

    it("lets the guest out past Docker's firewall by the printed cure", async () => {
      // Docker sets its policy when it finds forwarding off, as it does at boot, where it starts before any lab.
      await host.run("sudo sysctl net.ipv4.ip_forward=0; sudo systemctl start docker");
      const { status, cause, message } = await wayOut();
      assert.deepEqual([status, cause], ["failed", "host-firewall"]);
      await follow(message, /sudo iptables [^;(]+/g);
      await assertWayOut();
      await host.run(
        "sudo systemctl stop docker.socket docker; sudo iptables -F DOCKER-USER; sudo iptables -P FORWARD ACCEPT",
      );
    });

    it("lets the guest out past ufw, and to its name server, by the printed cure", async () => {
      await host.run("sudo ufw allow 22/tcp; sudo ufw --force enable");
      const { status, cause, message } = await wayOut();
      assert.deepEqual([status, cause], ["failed", "host-firewall"]);
      await follow(message, /sudo ufw [^;.]+/g);
      await assertWayOut();
      assert.match(await inGuest("getent -s dns hosts x.apps.okd.test"), /^192.168.123.159/);
      await host.run("sudo ufw --force reset");
    });
  });

  // Mocha runs a suite's own tests before its inner suites, so what follows one must be in one too.
  describe("when the lab is destroyed", () => {
    it("leaves nothing", async () => {
      await host.run(DESTROY);
      await assertNothingLeft();
    });
  });

  describe("with SELinux enforcing in place of AppArmor", () => {
    before(async () => {
      await host.run(`sudo sed -i 's/^linux .*/& security=selinux/' /boot/grub/grub.cfg; sudo touch /.autorelabel`);
      // Debian's policy needs these for any VM and any Node.js program: it denies libvirtd the unmounts that give QEMU a
      // namespace, and everyone the memory that compiled JavaScript and emulated processors run in.
      await host.run(`echo 'namespaces = []' | sudo tee -a /etc/libvirt/qemu.conf`);
      await host.reboot();
      await host.run("sudo setsebool allow_execmem=on virt_use_execmem=on");
      assert.equal(await host.run("sudo setenforce 1; sudo getenforce"), "Enforcing");
    });

    it("gets a confined guest", async () => {
      await host.run(UP);
      assert.match(await host.run(`${VIRSH} dominfo ${MASTER}`), /Security label: \S+:svirt_\w+:\S+ \(enforcing\)/);
    });

    it("collects the confined guest's console", assertConsoleCollected);

    it("names the console log, which Debian's policy keeps libvirt from deleting, and leaves nothing else", async () => {
      await follow(await host.run(DESTROY), /sudo rm \S+/g);
      await assertNothingLeft();
    });
  });
});
