import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { findProgram } from "../../provider/host/programs";
import { writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

/** Evaluates a promise with the host's modules, on a host with these files and no others in their folders. */
async function onHost(id: string, files: Record<string, string>, code: string) {
  const cwd = scratchFolder();
  writeFiles(join(cwd, "root"), { "usr/sbin/none": "", "usr/libexec/none": "", "etc/os-release": id, ...files });
  mkdirSync(join(cwd, "bin"));
  for (const name of ["id", "virsh", "sh"]) symlinkSync(findProgram(name) ?? name, join(cwd, "bin", name));
  const script = `for path in etc usr/sbin usr/libexec; do mount --bind "$0/root/$path" "/$path"; done
    PATH=$0/bin OKD_LAB_CACHE=$0 exec "$@"`;
  const modules = [
    "host/programs",
    "host/run",
    "host/proxy",
    "libvirt/virsh",
    "libvirt/system-daemon",
    "preflight/user-ids",
  ];
  const program = `const host = Object.assign({}, ...${JSON.stringify(modules)}.map((name) => require("./provider/" + name)));
    Promise.resolve(${code}).then(console.log, (error) => console.log(error.message))`;
  const node = [process.execPath, "--require", "tsx/cjs", "-e", program];
  const env = { SSL_CERT_FILE: undefined };
  return (await execa("unshare", ["-m", "bash", "-ec", script, cwd, ...node], { env })).stdout;
}

describe("a host with another distribution's files", () => {
  const ALMA = 'ID="almalinux"\nID_LIKE="rhel centos fedora"\n';
  const MISSING = '[...host.systemDaemonPrograms(), "genisoimage"].filter((name) => !host.findProgram(name)).join()';
  const CONNECT = 'host.virsh("qemu:///system", "uri")';

  it("is asked for nothing more once Alma's packages are installed", async () => {
    assert.equal(await onHost(ALMA, {}, MISSING), "virtqemud,qemu-system-x86_64,dnsmasq,genisoimage");
    const installed = {
      "usr/sbin/virtqemud": "",
      "usr/sbin/dnsmasq": "",
      "usr/libexec/qemu-kvm": "",
      "usr/sbin/xorrisofs": "#!/bin/sh\necho xorrisofs ran",
    };
    const code = `host.run("genisoimage", []).then((said) => said + ${MISSING})`;
    assert.equal((await onHost(ALMA, installed, code)).trim(), "xorrisofs ran");
  });

  it("is told to start the daemons that it has", async () => {
    const both = { "usr/sbin/virtqemud": "", "usr/sbin/libvirtd": "" };
    assert.match(await onHost("ID=fedora", both, CONNECT), /--now virtqemud virtnetworkd.socket virtstoraged.socket$/m);
    assert.match(await onHost(ALMA, { "usr/sbin/libvirtd": "" }, CONNECT), /--now libvirtd$/m);
  });

  it("tells a user who has only just joined the group to log in again", async () => {
    const files = { "etc/group": "libvirt:x:99:tester\n", "etc/passwd": "tester:x:1000:1000::/:/bin/sh\n" };
    const code = "(process.env.PATH = '/usr/bin', process.setgroups([]), process.setuid(1000), host.accessAdvice())";
    assert.match(await onHost("ID=ubuntu", files, code), /enable --now libvirtd\n.*Log out and in again/);
  });

  it("tells a user who must build images which range of ids they lack", async () => {
    const files = { "etc/passwd": "tester:x:1000:1000::/:/bin/sh\n", "etc/subuid": "tester:100000:65536\n" };
    const code = "(process.setuid(1000), [['newuidmap'], ['git']].map(host.idRangeProblem).join('|'))";
    assert.match(await onHost("ID=debian", files, code), /account in \/etc\/subgid\. .*tester:900000:65536\|$/);
  });

  it("keeps Fedora's own CAs beside a proxy's", async () => {
    const files = {
      "etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem": "the system's",
      "etc/proxy.pem": "-----BEGIN CERTIFICATE-----",
    };
    const code = 'host.proxyVariables({ noProxy: [], caFile: "/etc/proxy.pem" }).SSL_CERT_FILE';
    assert.equal(
      readFileSync(await onHost("ID=fedora", files, code), "utf8"),
      "the system's\n-----BEGIN CERTIFICATE-----",
    );
  });
});
