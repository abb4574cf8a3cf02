/**
 * Which folder on this host a stack belongs to. Pulumi tells projects apart by name alone, so two checkouts, or two
 * projects of one name, would otherwise change and destroy each other's labs.
 */
import { createHash } from "node:crypto";
import { existsSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { LAB } from "../../common/command";
import { digest } from "../../common/digest";
import { LabError } from "../../common/errors";
import { readJson, writeJson } from "../../common/json";
import { homePath } from "../../common/paths";
import { projectName } from "../project";
import type { StoredStack } from "./backend";
import { mayHoldLab } from "./local-state";

const ownerSchema = z.object({ folder: z.string(), identity: z.string() });
type Owner = z.infer<typeof ownerSchema>;

/** The same for a folder after `mv`, and different for a copy of it. */
function identityOf(folder: string): string {
  const { ino, birthtimeNs } = statSync(folder, { bigint: true });
  return `${ino}-${birthtimeNs}`;
}

function recordOf({ backend, project, stack }: StoredStack): string {
  return homePath("owners", backend.local ? "local" : digest(backend.url ?? "login"), project, `${stack}.json`);
}

/** A damaged record counts as none. */
function ownerOf(stored: StoredStack): Owner | undefined {
  return ownerSchema.safeParse(readJson(recordOf(stored))).data;
}

/** Makes the stack the current folder's. */
export function claimStack(stored: StoredStack): void {
  writeJson(recordOf(stored), { folder: process.cwd(), identity: identityOf(".") } satisfies Owner);
}

export function releaseStack(stored: StoredStack): void {
  rmSync(recordOf(stored), { force: true });
}

/** The other folder that has the stack, as long as its project is still there. */
export function otherOwner(stored: StoredStack): string | undefined {
  const owner = ownerOf(stored);
  if (!owner || owner.folder === process.cwd() || owner.identity === identityOf(".")) return undefined;
  const { folder } = owner;
  return existsSync(join(folder, "Pulumi.yaml")) && projectName(folder) === stored.project ? folder : undefined;
}

/** For a lab that has no record of ours: whether another folder has selected a stack of a project with this name. */
function nameUsedElsewhere(project: string, pulumiHomes: string[]): boolean {
  // Pulumi takes the path as the shell has it, which may lead through a link.
  const { PWD = "" } = process.env;
  const paths = existsSync(PWD) && identityOf(PWD) === identityOf(".") ? [process.cwd(), PWD] : [process.cwd()];
  const hashOf = (path: string): string => createHash("sha1").update(join(path, "Pulumi.yaml")).digest("hex");
  const ours = paths.map((path) => `${project}-${hashOf(path)}-workspace.json`);
  return pulumiHomes
    .map((home) => join(home, "workspaces"))
    .flatMap((folder) => (existsSync(folder) ? readdirSync(folder) : []))
    .some((file) => /^(.*)-[0-9a-f]{40}-workspace\.json$/.exec(file)?.[1] === project && !ours.includes(file));
}

/** Why the stack may be another folder's, as the rest of a sentence. Undefined if the current folder may use it. */
export function otherClaim(stored: StoredStack, pulumiHome: string): string | undefined {
  const other = otherOwner(stored);
  if (other) return `belongs to ${other}, whose project has the same name`;
  const owner = ownerOf(stored);
  if (owner?.folder === process.cwd() || owner?.identity === identityOf(".")) return undefined;
  if (!stored.backend.local || !mayHoldLab(stored)) return undefined;
  if (owner) return `has a lab that was built from ${owner.folder}, where that project is no longer found`;
  if (!nameUsedElsewhere(stored.project, [pulumiHome, homePath("pulumi")])) return undefined;
  return "has a lab, and another folder on this host has used the same project name";
}

/** Refuses a stack that may be another folder's. `typed` is its name as the user gave it. */
export function requireOwnStack(stored: StoredStack, pulumiHome: string, typed: string): void {
  const claim = otherClaim(stored, pulumiHome);
  if (claim) {
    throw new LabError(
      [
        `The stack ${typed} of the project ${stored.project} ${claim}. Nothing was changed.`,
        "For a separate lab, use another stack name, or change the name in Pulumi.yaml if this folder has no lab yet.",
        `If that lab is this project's own, as after a move or a new clone, run: ${LAB} adopt --stack ${typed}`,
      ].join("\n"),
    );
  }
  // The record follows a folder that has moved, and a lab that has none gets one.
  const owner = ownerOf(stored);
  const isCurrent = owner?.folder === process.cwd() && owner.identity === identityOf(".");
  if (!isCurrent && stored.backend.local && mayHoldLab(stored)) claimStack(stored);
}
