/** Pulumi hands the program values and not their text, so `010` and `8` look alike. Only the stack file shows it. */
import { existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as pulumi from "@pulumi/pulumi";
import { parse } from "yaml";
import type { Problem } from "../common/errors";
import { findUp } from "../common/paths";
import { placeholdersIn } from "./config/encrypted";
import type { RawConfig } from "./config/schema";
import { projectProblems, type Read, readStackFile, stackFileText } from "./config/stack-file";

/** With `--config-file` Pulumi reads another file, and does not tell the program which. */
function isSourceOf({ raw, problems }: Read, handed: RawConfig): boolean {
  if (!isDeepStrictEqual(Object.keys(raw).sort(), Object.keys(handed).sort())) return false;
  const faulty = new Set(problems.map(({ key }) => key.split(".")[0]));
  return Object.entries(raw).every(([name, value]) => {
    if (faulty.has(name) || placeholdersIn(value).length) return true;
    return isDeepStrictEqual(typeof value === "object" ? value : String(value), handed[name]);
  });
}

function problemsOfFile(folder: string, handed: RawConfig): Problem[] {
  // `lab` gives Pulumi a copy, and names the user's own file in this variable.
  const named = process.env.OKD_LAB_STACK_FILE;
  const files = ["yml", "yaml"].map((ending) => join(folder, `Pulumi.${pulumi.getStack()}.${ending}`));
  const file = named || files.find((each) => existsSync(each));
  if (!file) return [];
  const name = basename(file);
  const read = readStackFile(stackFileText(readFileSync(file), name), name, pulumi.getProject());
  return named || isSourceOf(read, handed) ? read.problems : [];
}

/** What `lab plan` finds wrong with how the config is written. `handed` is our part of what Pulumi made of it. */
export function stackFileProblems(handed: RawConfig): Problem[] {
  // The program runs in the folder of its `main`. Older language hosts do not say where the project is.
  const folder = findUp(process.cwd(), "Pulumi.yaml");
  if (!folder) return [];
  const text = readFileSync(join(folder, "Pulumi.yaml"), "utf8");
  const project = parse(text) as { name?: string; config?: unknown } | null;
  // An inline program may run in any folder.
  if (project?.name !== pulumi.getProject()) return [];
  return [...problemsOfFile(folder, handed), ...projectProblems(project.config, project.name)];
}
