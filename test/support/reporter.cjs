const { writeFileSync } = require("node:fs");
const { reporters } = require("mocha");

/** The usual list, and the counts and failures in a file for test/run.ts. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    // A long tier should not keep the reason to itself until it ends.
    runner.on("fail", (_test, error) => console.log(String(error?.stack).slice(0, 3000)));
    runner.once("end", () => {
      const failed = this.failures.map((test) => ({ title: test.fullTitle(), said: String(test.err?.stack) }));
      writeFileSync(process.env.RESULT, JSON.stringify({ ...runner.stats, failed }));
    });
  }
};
