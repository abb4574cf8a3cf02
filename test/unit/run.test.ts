import assert from "node:assert/strict";
import { run, tryRun } from "../../provider/host/run";

describe("running a program", () => {
  it("gives the status of one that ends without reading its input", async () => {
    const input = "x".repeat(2 ** 22);
    assert.deepEqual(await tryRun("sh", ["-c", "echo said; exit 3"], { input }), {
      status: 3,
      stdout: "said\n",
      stderr: "",
      timedOut: false,
    });
  });

  it("fails with a command that can be pasted, and its last words", async () => {
    await assert.rejects(run("sh", ["-c", "echo why >&2; exit 1"]), {
      message: "sh -c 'echo why >&2; exit 1' failed with status 1:\nwhy",
      program: "sh",
      args: ["-c", "echo why >&2; exit 1"],
      result: { status: 1, stdout: "", stderr: "why\n", timedOut: false },
    });
  });

  it("tells by a field that one was killed for taking too long", async () => {
    assert.equal((await tryRun("sleep", ["30"], { limitSeconds: 0.05 })).timedOut, true);
  });

  it("says how to install one that is missing", async () => {
    await assert.rejects(run("no-such-program", []), {
      program: "no-such-program",
      message: /no-such-program is not installed\. Run:\n {2}sudo /,
    });
  });
});
