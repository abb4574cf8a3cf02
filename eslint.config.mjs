import js from "@eslint/js";
import ts from "typescript-eslint";

/** The layers that each folder must not import: see docs/internals/architecture.md. */
const forbidden = {
  plan: ["addons", "components", "distributions", "provider", "host", "diagnose", "cli", "toolchain"],
  addons: ["components", "provider", "cli", "toolchain"],
  diagnose: ["components", "distributions", "provider", "host", "cli", "toolchain"],
  // A recipe has the stamps of its local sources, which only the host can read.
  distributions: ["components", "provider", "host(?!/artefacts/stamps$)", "cli", "toolchain"],
  host: ["components", "distributions", "provider", "cli", "toolchain"],
  provider: ["components", "distributions", "cli", "toolchain"],
  components: ["provider", "host", "cli", "toolchain"],
  cli: ["components"],
};

export default ts.config(
  js.configs.recommended,
  ts.configs.strict,
  {
    files: ["**/*.{js,cjs}"],
    languageOptions: { sourceType: "commonjs", globals: { process: "readonly", console: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  {
    files: ["**/*.ts"],
    ignores: ["test/**"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  Object.entries(forbidden).map(([folder, layers]) => ({
    files: [`${folder}/**/*.ts`],
    rules: {
      "@typescript-eslint/no-restricted-imports": [
        "error",
        { patterns: [{ regex: `^(\\.\\./)+(${layers.join("|")})(/|$)`, allowTypeImports: true }] },
      ],
    },
  })),
);
