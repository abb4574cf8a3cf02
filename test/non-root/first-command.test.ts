import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import execa from "execa";
import { AS_USER } from "./setup";

describe("the README's first command, by an ordinary member of the libvirt group", () => {
  const asUser = async (script: string) => {
    const child = execa(AS_USER, [tmpdir(), "bash", "-ec", script], { all: true, stdin: "ignore" });
    child.all?.pipe(process.stderr, { end: false });
    return (await child).stdout;
  };

  before(() => execa(join(__dirname, "system-libvirt.sh"), [tmpdir()], { stdio: "inherit" }));

  it("builds the sandbox on the system's libvirtd, starts a copy from its pack, and leaves nothing of either", async function () {
    this.timeout(90 * 60_000);
    assert.match(await asUser("id"), /^uid=23456\(tester\) .*\(libvirt\)/);
    await asUser("scripts/lab up --stack sandbox --yes");
    const nodes = await asUser('eval "$(scripts/lab env --stack sandbox)"; kubectl get nodes; virsh uri');
    assert.match(nodes, /(\S+ +Ready .*\n){3}qemu:\/\/\/system/);
    await asUser("scripts/lab snapshot save --stack sandbox; scripts/lab pack class.pack --stack sandbox");
    await asUser("scripts/lab destroy --stack sandbox --yes");
    await asUser("printf 'config:\\n  okd-lab:startFrom: class.pack' >Pulumi.copy.yaml");
    assert.match(await asUser("scripts/lab up --stack copy --yes"), /Kubernetes is up/);
    await asUser("scripts/lab destroy --stack copy --yes");
    const listed = 'for list in list net-list pool-list; do virsh -c qemu:///system "$list" --all --name; done';
    assert.equal((await asUser(listed)).trim(), "");
    assert.deepEqual(readdirSync("/var/lib/libvirt/images"), []);
  });
});
