/** Which way imports point, types included: see docs/internals/architecture.md. */
module.exports = {
  forbidden: [
    { name: "no-cycle", from: {}, to: { circular: true } },
    { name: "common-imports-no-other-folder", from: { path: "^common/" }, to: { path: "^(components|provider|cli)/" } },
    { name: "components-import-only-common", from: { path: "^components/" }, to: { path: "^(provider|cli)/" } },
    { name: "provider-imports-only-common", from: { path: "^provider/" }, to: { path: "^(components|cli)/" } },
    { name: "source-imports-no-test", from: { pathNot: "^test/" }, to: { path: "^test/" } },
    {
      name: "only-top-components-use-pulumi",
      from: { path: "^components/(config|distributions|addons)/" },
      to: { path: "^node_modules/@pulumi/", dependencyTypesNot: ["type-only"] },
    },
  ].map((rule) => ({ ...rule, severity: "error" })),
  options: {
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    // An import of package/ means its types, and not the script that loads the sources.
    enhancedResolveOptions: { extensions: [".ts", ".d.ts", ".js"] },
  },
};
