import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { correctClock } from "../../provider/health/machines";
import { startGuest } from "../support/sshd";

describe("two Labs whose masters have one host name", () => {
  it("each get their own clock set", async () => {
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
      const told: string[] = [];
      const reporter = { progress: assert.fail, warn: assert.fail, tell: (line: string) => told.push(line) };
      await Promise.all(guests.map(({ connection }) => correctClock({ node: "master01", connection }, reporter)));
      assert.deepEqual(told.map((line) => /ahead|behind/.exec(line)?.[0]).sort(), ["ahead", "behind"]);
      for (const { folder } of guests) {
        const set = Number(readFileSync(join(folder, "set"), "utf8").slice(1));
        assert.ok(Math.abs(set - now) < 10_000, `${set} is not the time`);
      }
    } finally {
      await Promise.all(guests.map(({ stop }) => stop()));
    }
  });
});
