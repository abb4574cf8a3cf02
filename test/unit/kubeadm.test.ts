import assert from "node:assert/strict";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import execa from "execa";
import { withVariables } from "../../common/shell";
import { readText } from "../../components/distributions/files";
import { diagnose } from "../../provider/diagnose";
import { AnsibleLog, describeFailure } from "../../provider/diagnose/ansible-log";
import { whileProgressing } from "../../provider/host/wait";
import { scratchFolder } from "../support/project";

/** They note their calls. kubeadm fails once if a file `break` has a pattern that fits its arguments. */
const STAND_INS = `
kubeadm() {
  echo "kubeadm $*" >>calls
  [ "$1" = reset ] || mkdir -p "$KUBERNETES/pki"
  if [ -e break ] && [[ $* =~ $(<break) ]]; then
    rm break; seq 5000; printf 'W0101 a warning\\nerror: %s\\nTo see the stack trace of this error\\n' "$(cat reason 2>/dev/null || echo no answer)" >&2; return 1
  fi
}
kubectl() { cat >/dev/null; [ ! -e refusal ] || { cat refusal >&2; return 1; }; }
systemctl() { :; }
systemd-detect-virt() { echo kvm; }
sync() { :; }
`;

describe("the scripts that drive kubeadm", () => {
  let folder: string;
  let server: Server;
  let answer: () => string;
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    appendFileSync(join(folder, path), text);
  };

  /** Gives how the script ended, and which part of kubeadm's work each of its calls was. */
  async function attempt(names: string[], config = "config") {
    writeFileSync(join(folder, "calls"), "");
    const variables = {
      ...{
        CONFIG: config,
        KUBEADM_API: "v1beta4",
        KUBERNETES: "etc",
        LOG: "log/kubeadm.log",
        EMULATED_POD: "pod",
        API_FIRST: "unit",
      },
      ...{ API: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, POD_LOGS: "pods", QUIET_SECONDS: "2" },
      ...{ NODE: "node01", KUBELET_KEYS: "keys" },
    };
    const script = names
      .map((name) => readText("components/distributions/kubernetes/installer/files", name))
      .join("\n");
    const args = ["-c", withVariables(variables, STAND_INS + script)];
    const { failed, stderr } = await execa("bash", args, { cwd: folder, reject: false, stdin: "ignore" });
    const part = (call: string) =>
      call.includes(",preflight") ? "objects" : call.includes(",upload-config") ? "files" : call.split(" ")[1];
    const calls = readFileSync(join(folder, "calls"), "utf8").split("\n");
    return { failed, stderr, parts: calls.filter((call) => call && !call.includes("coredns --config")).map(part) };
  }
  const init = (config?: string) => attempt(["kubeadm.sh", "wait.sh", "init.sh"], config);
  const joinNode = () => attempt(["kubeadm.sh", "join.sh"]);

  beforeEach(async () => {
    folder = scratchFolder();
    mkdirSync(join(folder, "etc"));
    answer = () => "readyz check passed";
    server = createServer((_request, response) => response.end(answer())).listen(0, "127.0.0.1");
    await once(server, "listening");
  });
  afterEach(() => server.close());

  it("waits past its quiet time while the API server gets further", async () => {
    let asked = 0;
    answer = () => {
      write("pods/kube-system_api/kube-apiserver/0.log", `I0101 server.go:${++asked}] starting\n`);
      return asked > 4 ? "readyz check passed" : "[-]etcd failed";
    };
    assert.deepEqual(await init(), { failed: false, stderr: "", parts: ["files", "objects"] });
  });

  it("gives up on a crash loop, says why, and then carries on with no reset", async () => {
    let restarts = 0;
    answer = () => {
      write(`pods/kube-system_api/kube-apiserver/${restarts++}.log`, `F0101 hooks.go:204] hook ${restarts} failed\n`);
      return "[+]ping ok\n[-]etcd failed: reason withheld";
    };
    const { failed, stderr } = await init();
    assert.ok(failed);
    assert.match(stderr, new RegExp(`no progress.*\\[-\\]etcd failed[^]*hook ${restarts} failed$`));
    const { cause, retry, evidence, remedy } = diagnose(stderr, "=== master01: journal of kubelet");
    assert.deepEqual([cause, retry], ["control-plane-not-ready", true]);
    assert.match(evidence[0], /\[-\]etcd failed/);
    assert.match(remedy, /journalctl -u kubelet/);

    answer = () => "readyz check passed";
    assert.deepEqual((await init()).parts, ["objects"]);
    assert.deepEqual((await init()).parts, []);
  });

  it("shows kubeadm's error alone, and redoes only the part that failed", async () => {
    write("break", ",preflight");
    assert.deepEqual((await init()).stderr.split("\n").slice(1), ["error: no answer"]);
    assert.match(readFileSync(join(folder, "log/kubeadm.log"), "utf8"), /^5000$/m);
    assert.deepEqual((await init()).parts, ["objects"]);
  });

  it("resets only half-written files or those of another config, and never a finished cluster", async () => {
    write("break", ",upload-config");
    await init();
    write("break", ",preflight");
    assert.deepEqual((await init()).parts, ["reset", "files", "objects"]);
    assert.deepEqual((await init("other")).parts, ["reset", "files", "objects"]);
    assert.deepEqual((await init("third")).parts, []);
  });

  it("tries again by itself when a busy API has missed one of kubeadm's short limits", async () => {
    write("break", "join");
    write("reason", 'Get "https://master:6443/api/v1/namespaces/kube-system/configmaps/kubelet-config?timeout=10s"');
    assert.deepEqual(await joinNode(), { failed: false, stderr: "", parts: ["join", "join"] });
  });

  it("joins again with no reset, and takes a silent API for no sign that the node is gone", async () => {
    write("break", "join");
    assert.ok((await joinNode()).failed);
    assert.deepEqual((await joinNode()).parts, ["join"]);
    write("etc/kubelet.conf", "config");
    write("keys/kubelet-client-current.pem", "key");
    assert.deepEqual(await joinNode(), { failed: false, stderr: "", parts: [] });
    write("refusal", "net/http: TLS handshake timeout");
    assert.match((await joinNode()).stderr, /Cannot tell whether the cluster has node01: net\/http/);
    assert.ok(existsSync(join(folder, "keys/kubelet-client-current.pem")));
    write("refusal", "Error from server (NotFound)");
    assert.deepEqual((await joinNode()).parts, ["join"]);
  });
});

describe("a failure of kubeadm", () => {
  const error = "kube-apiserver check failed at https://192.168.125.159:6443/livez: context deadline exceeded";
  const stderr = `${"a remark\n".repeat(200)}${"x".repeat(15_800)}\n${error}`;
  const lines = [
    "TASK [Start the control plane] ***",
    `fatal: [master01]: FAILED! => ${JSON.stringify({ cmd: "kubeadm init", stdout: "Unfortunately, an error has occurred:\n", stderr })}`,
    "master01 : ok=0 changed=0 unreachable=0 failed=1",
  ];

  it("is shown in a few short lines that end with the error", () => {
    const shown = describeFailure(lines.reduce((log, line) => log.read(line), new AnsibleLog([])));
    assert.ok(shown.endsWith(error) && shown.length < 1000, shown);
  });

  it("shows no part of a secret that stands where a line is cut", () => {
    const result = JSON.stringify({ stderr: `${"x".repeat(480)} https://user:hush-hush-hush-hush@host` });
    const log = new AnsibleLog([]).read(`fatal: [master01]: FAILED! => ${result}`).read(lines[2]);
    assert.match(describeFailure(log), /x https:\/\/\[secret\]/);
  });

  it("has the error for its proof", () => assert.deepEqual(diagnose(lines.join("\n")).evidence, [error]));

  it("is retried when a join has timed out on a busy API, which is no failed download", () => {
    const said =
      "error execution phase preflight: unable to fetch the kubeadm-config ConfigMap: failed to get component configs: " +
      'could not download the kubelet configuration from ConfigMap "kubelet-config": ' +
      'Get "https://192.168.125.159:6443/api/v1/namespaces/kube-system/configmaps/kubelet-config?timeout=10s":';
    const { cause, retry } = diagnose(
      `TASK [Join the cluster] ***\nfatal: [node02]: FAILED! => ${JSON.stringify({ stderr: said })}`,
    );
    assert.deepEqual([cause, retry], ["control-plane-not-ready", true]);
  });
});

describe("a wait for as long as there is progress", () => {
  const failing = (say: (asked: number) => string | undefined) => {
    let asked = 0;
    return async () => {
      const message = say(++asked);
      if (message) throw new Error(message);
      return asked;
    };
  };

  it("outlasts its quiet time while the errors are new", async () => {
    const check = failing((asked) => (asked < 3 ? `stage ${asked}` : undefined));
    assert.equal(await whileProgressing(1, check, 1.1), 3);
  });

  it("ends with the last error when they only repeat", () =>
    assert.rejects(
      whileProgressing(
        0.1,
        failing((asked) => `stage ${asked % 2}`),
        0.01,
      ),
      /stage/,
    ));

  it("ends even when they never do", () =>
    assert.rejects(
      whileProgressing(
        0.05,
        failing((asked) => `stage ${asked}`),
        0.01,
      ),
      /stage/,
    ));
});
