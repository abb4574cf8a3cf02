const { writeFileSync } = require("node:fs");
const { reporters } = require("mocha");

/** The usual list, and the counts in a file for test/run.ts. */
module.exports = class extends reporters.Spec {
  constructor(runner, options) {
    super(runner, options);
    runner.once("end", () => writeFileSync(process.env.RESULT, JSON.stringify(runner.stats)));
  }
};
