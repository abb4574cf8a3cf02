import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { LabMachine } from "../../cli/state";
import { setClocks } from "../../provider/health/cluster";
import { startGuest } from "../support/sshd";

describe("two Labs whose masters have one host name", () => {
  it("each get their own clock set, and keep their own vitals", async () => {
    const guests = [await startGuest(2202), await startGuest(2203)];
    const now = Math.round(Date.now() / 1000);
    // A clock of the guest's own, so that the host's is never set.
    for (const [index, { folder, write }] of guests.entries()) {
      const shown = now + (index ? 50_000 : -50_000);
      // The vitals ask bash's printf for the time, where -1 means now.
      write("bin/sudo", `#!/bin/sh\nsed 's/ -1 / ${shown} /' | bash -s\n`, 0o755);
      write("bin/date", `#!/bin/sh\nif [ "$1" = -s ]; then echo "$2" >${folder}/set; else echo ${shown}; fi\n`, 0o755);
    }
    try {
      const machines = guests.map(({ connection }, index) => ({
        name: `lab${index}-master01`,
        node: "master01",
        fqdn: "master01.okd.test",
        connection,
      }));
      const vitals = await setClocks(machines as LabMachine[]);
      assert.deepEqual([...vitals.keys()].sort(), ["lab0-master01", "lab1-master01"]);
      for (const { folder } of guests) {
        const set = Number(readFileSync(join(folder, "set"), "utf8").slice(1));
        assert.ok(Math.abs(set - now) < 10_000, `${set} is not the time`);
      }
    } finally {
      await Promise.all(guests.map(({ stop }) => stop()));
    }
  });
});
