// The package ships its TypeScript sources, so that a git URL installs with no build step.
const unregister = require("tsx/cjs/api").register();
try {
  const library = require("./library.ts");
  exports.asStackOutputs = library.asStackOutputs;
  exports.Lab = library.Lab;
  exports.stackConfig = library.stackConfig;
} finally {
  unregister();
}
