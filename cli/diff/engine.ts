/** Lets the real engine build the ref's lab from placeholders, and then preview the working tree against it. */
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse, stringify } from "yaml";
import { LabError, UsageError } from "../../common/errors";
import { withScratch } from "../../common/paths";
import { type Result, tryRun } from "../../provider/host/run";
import { engineEvents } from "../engine-events";
import { readStackText } from "../invocation";
import { projectName, readProject, stackFileIn } from "../project";
import type { Preview } from "./preview";
import type { Sides } from "./sides";
import { withoutSecrets } from "./stack-text";
import { notRunIn } from "./steps";

const UNWANTED_VARIABLES = /^(PULUMI_.*|OKD_LAB_STACK_FILE|https?_proxy)$/i;

/** There is no lab to compare with, through no fault of the working tree. */
export class Incomparable extends UsageError {}

export function inWorkingTree(error: LabError): LabError {
  return Object.assign(error, { message: `In the working tree, ${error.message}` });
}

/** The copy's file may be a link to one of the user's own, which must not be written through. */
function replaceFile(path: string, text: string): void {
  rmSync(path, { force: true });
  writeFileSync(path, text);
}

interface PackageFile {
  dependencies?: object;
  devDependencies?: object;
  pulumi?: { resource?: boolean; name?: string };
}

/** The providers whose SDKs the project uses, also through other packages. An SDK's package.json names its provider. */
function providersIn(side: string): string[] {
  const read = (...folder: string[]): PackageFile => {
    const file = join(side, ...folder, "package.json");
    return existsSync(file) ? (JSON.parse(readFileSync(file, "utf8")) as PackageFile) : {};
  };
  const names: string[] = [];
  const packages = new Set(Object.keys({ ...read().dependencies, ...read().devDependencies }));
  // The loop also visits what it adds.
  for (const name of packages) {
    const { dependencies = {}, pulumi } = read("node_modules", name);
    if (pulumi?.resource) names.push(pulumi.name ?? basename(name));
    for (const each of Object.keys(dependencies)) packages.add(each);
  }
  return names;
}

/** Points each provider that the program may use at our plugin. Pulumi finds no other provider, so none can act. */
function usePlaceholderPlugin(side: string, plugins: string): void {
  const project = readProject(side);
  const listed = (project.plugins?.providers ?? []).map(({ name }) => name);
  const names = new Set(["okd-lab", "command", "kubernetes", "pulumi-nodejs", ...providersIn(side), ...listed]);
  names.delete("pulumi");
  for (const name of names) {
    const link = join(plugins, `pulumi-resource-${name}`);
    if (!existsSync(link)) symlinkSync(join(__dirname, "plugin"), link);
  }
  const providers = [...names].map((name) => ({ name, path: plugins }));
  const changed = { ...project, backend: undefined, options: undefined, packages: undefined, plugins: { providers } };
  replaceFile(join(side, "Pulumi.yaml"), stringify(changed));
}

/** With `--json`, a preview prints one document, and an `up` prints its events. */
function failureOf(verb: string, { stdout, stderr }: Result): LabError {
  const { diagnostics = [] }: Preview =
    verb === "preview" && stdout.startsWith("{")
      ? (JSON.parse(stdout) as Preview)
      : { diagnostics: engineEvents(stdout).flatMap(({ diagnosticEvent }) => diagnosticEvent ?? []) };
  const errors = diagnostics.filter(({ severity }) => severity === "error").map(({ message }) => message);
  const message = (errors.join("") || stderr || stdout).trim().replace(/^error: /, "");
  const notRun = notRunIn({ diagnostics });
  if (notRun.length) {
    const advice = "The program may have failed for want of that result. Only lab preview can tell the effect then.";
    return new Incomparable(`${message}\n${notRun.join(".\n")}. ${advice}`);
  }
  // Pulumi passes on only the text of a program's error, and the ref's program may be of an older release.
  const isAboutConfig = /^.* has (a problem|\d+ problems):$/m.test(message);
  return isAboutConfig ? new UsageError(message) : new LabError(message);
}

export function previewAgainst(sides: Sides, ref: string, stack: string): Promise<Preview> {
  return withScratch(async (scratch) => {
    const plugins = join(scratch, "plugins");
    mkdirSync(plugins);
    const inherited = Object.keys(process.env).filter((name) => UNWANTED_VARIABLES.test(name));
    const env = {
      ...Object.fromEntries(inherited.map((name) => [name, undefined])),
      PULUMI_HOME: join(scratch, "home"),
      PULUMI_BACKEND_URL: `file://${scratch}`,
      PULUMI_CONFIG_PASSPHRASE: "",
      PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
      PULUMI_IGNORE_AMBIENT_PLUGINS: "true",
      PULUMI_NODEJS_TRANSPILE_ONLY: "true",
      PULUMI_SKIP_CHECKPOINTS: "true",
      PULUMI_SKIP_UPDATE_CHECK: "true",
    };
    const pulumi = async (cwd: string, verb: string, ...args: string[]): Promise<string> => {
      const flags = ["--stack", stack, "--non-interactive", "--color=never"];
      const result = await tryRun("pulumi", [verb, ...args, ...flags], { cwd, env });
      if (result.status !== 0) throw failureOf(verb, result);
      return result.stdout;
    };
    const prepare = (side: string, salt?: string): void => {
      const name = stackFileIn(side, stack);
      const text = readStackText(join(side, name));
      replaceFile(join(side, name), withoutSecrets(text, name, projectName(side), salt));
      usePlaceholderPlugin(side, plugins);
    };

    try {
      prepare(sides.base);
      await pulumi(sides.base, "stack", "init");
      await pulumi(sides.base, "up", "--yes", "--skip-preview", "--suppress-outputs", "--json");
    } catch (error) {
      if (!(error instanceof LabError)) throw error;
      const message = `No lab can be built from ${ref}, so there is nothing to compare with. There, ${error.message}`;
      throw error instanceof UsageError ? new Incomparable(message) : new LabError(message);
    }
    const salted = readFileSync(join(sides.base, stackFileIn(sides.base, stack)), "utf8");
    try {
      prepare(sides.head, (parse(salted, { maxAliasCount: -1 }) as { encryptionsalt?: string }).encryptionsalt);
      return JSON.parse(await pulumi(sides.head, "preview", "--json", "--show-sames")) as Preview;
    } catch (error) {
      throw error instanceof LabError ? inWorkingTree(error) : error;
    }
  });
}
