/** Writes a project of the user's own, which has this package installed. */
import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { LabError, messageOf, UsageError } from "../../common/errors";
import { PACKAGE_ROOT } from "../../common/paths";
import { quote } from "../../common/shell";
import { readText } from "../../components/distributions/files";
import { run } from "../../provider/host/run";
import { withProgress } from "../../provider/host/wait";
import { say } from "../invocation";

const INSTALLED = "node_modules/okd-lab";

/** This checkout's program, which takes the same names from the installed package. */
export function projectProgram(): string {
  return readText(PACKAGE_ROOT, "index.ts").replace(/^(import .*\n)+/, (imports) => {
    const names = [...imports.matchAll(/\{ (.*) \}/g)].map(([, listed]) => listed);
    return `import { ${names.join(", ")} } from "okd-lab";\n`;
  });
}

/** This checkout's own program, stacks and workflow, pointed at the installed package. */
function projectFiles(name: string, tarball: string): Record<string, string> {
  const own = (path: string): string => readText(PACKAGE_ROOT, path);
  const { dependencies, devDependencies } = JSON.parse(own("package.json")) as Record<string, Record<string, string>>;
  const known = { ...dependencies, ...devDependencies };
  const shared = ["@pulumi/kubernetes", "@pulumi/pulumi", "@types/node", "typescript"];
  const versions = Object.fromEntries(shared.map((each) => [each, known[each]]));
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const stack = (file: string): string =>
    own(file)
      .replace(/^(encryptionsalt|encryptedkey|secretsprovider):.*\n/gm, "")
      .replace(/(?<=\$schema=|see )(?=package\/|docs\/)/g, `${INSTALLED}/`);
  return {
    "Pulumi.yaml": own("package/template/Pulumi.yaml").replace("NAME", JSON.stringify(name)),
    "README.md": own("package/template/README.md").replace("NAME", name),
    "index.ts": projectProgram(),
    "Pulumi.dev.yaml": stack("Pulumi.dev.yaml"),
    "Pulumi.sandbox.yaml": stack("Pulumi.sandbox.yaml"),
    ".github/workflows/preview.yml": own(".github/workflows/preview.yml"),
    ".gitignore": "node_modules/\n*.pack\n",
    "tsconfig.json": json({
      compilerOptions: { strict: true, target: "ES2022", module: "node16", skipLibCheck: true },
    }),
    "package.json": json({
      private: true,
      scripts: { lab: "okd-lab" },
      dependencies: { ...versions, "okd-lab": `file:vendor/${tarball}` },
    }),
  };
}

/**
 * The name goes into libvirt's, and tells this project's state from every other's. Many folders are called `lab`, on one
 * host or on several that share a hypervisor, so a random part follows the folder's name. It has at most 40 characters.
 */
export function newProjectName(folder: string): string {
  const stem = basename(folder).replace(/[^\w.-]+/g, "-");
  if (!/^[A-Za-z0-9]/.test(stem)) {
    throw new UsageError(`${stem} cannot name a project. Name a folder that starts with a letter or a digit.`);
  }
  return `${stem.slice(0, 33)}-${randomBytes(3).toString("hex")}`;
}

/** Gives the project's name. `given` is its folder as the user typed it, relative to `from`. */
export async function makeProject(from: string, given: string): Promise<string> {
  const folder = resolve(from, given);
  const name = newProjectName(folder);
  if (existsSync(folder) && (!statSync(folder).isDirectory() || readdirSync(folder).some((each) => each !== ".git"))) {
    throw new UsageError(`${folder} exists and is not an empty folder. Name a new one.`);
  }

  // The package is in no registry, so the project keeps the copy that every clone and workflow then installs.
  const vendor = join(folder, "vendor");
  mkdirSync(vendor, { recursive: true });
  const tarball = (await run("npm", ["pack", "--silent", "--pack-destination", vendor], { cwd: PACKAGE_ROOT })).trim();
  for (const [path, text] of Object.entries(projectFiles(name, tarball))) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  await withProgress(say, "Installing npm packages (usually 30 seconds)", () =>
    run("npm", ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"], { cwd: folder }),
  ).catch((error: unknown) => {
    throw new LabError(
      `${messageOf(error)}\nThe project is written. Finish it with: cd ${quote(given)} && npm install`,
    );
  });
  return name;
}
