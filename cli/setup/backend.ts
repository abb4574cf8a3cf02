/** Which backend has a stack's state: the user's, or else a folder of ours. */
import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { parseJson } from "../../common/json";
import { homePath } from "../../common/paths";
import { shortName } from "../../common/stack-name";
import { findProgram } from "../../provider/host/programs";
import type { Progress } from "../../provider/host/wait";
import { projectName, readProject } from "../project";
import { localUrl, mayHoldLab, type StackName } from "./local-state";
import { ensurePassphrase, passphraseFile, usersPassphrase } from "./passphrase";

type WithVariables = { env: Record<string, string> };

export interface Backend {
  /** True for our own state folder. */
  local: boolean;
  /** Missing where only Pulumi can tell it. A `file://` path is absolute. */
  url?: string;
}

export interface StoredStack extends StackName {
  backend: Backend;
}

export function pulumiHome({ env }: WithVariables): string {
  return env.PULUMI_HOME || process.env.PULUMI_HOME || join(homedir(), ".pulumi");
}

/** Pulumi starts a relative `file://` path at the folder that it runs in. */
export function absoluteUrl(url: string): string {
  return url.replace(/(?<=^file:\/\/)(?![/~])[^?]*/, (path) => resolve(path));
}

function backendAt(url: string): Backend {
  return { local: url === localUrl(), url: absoluteUrl(url) };
}

/** The backend that this toolchain's Pulumi is logged in to. */
function login(toolchain: WithVariables): Backend | undefined {
  const file = join(process.env.PULUMI_CREDENTIALS_PATH || pulumiHome(toolchain), "credentials.json");
  const text = existsSync(file) ? readFileSync(file, "utf8").trim() : "";
  const stored = parseJson<{ current?: string }>(text || "{}");
  // Pulumi will say what is wrong with its file.
  if (!stored) return { local: false };
  if (stored.current) return backendAt(stored.current);
  // From 3.258 on Pulumi can encrypt the whole file: https://github.com/pulumi/pulumi/pull/24212
  const encrypted = "$pulumiSecureStore" in stored;
  return encrypted || process.env.PULUMI_ACCESS_TOKEN ? { local: false } : undefined;
}

/**
 * Follows Pulumi's own order: the variable, the project's `backend.url`, the login.
 * But a lab that was built from our folder keeps its state there, whatever the project or the login says later.
 */
export function chooseBackend(toolchain: WithVariables, name: StackName, projectUrl?: string): Backend {
  if (process.env.PULUMI_BACKEND_URL) return backendAt(process.env.PULUMI_BACKEND_URL);
  const users = projectUrl ? backendAt(projectUrl) : login(toolchain);
  return users && !mayHoldLab(name) ? users : backendAt(localUrl());
}

/** Where the current project keeps this stack. */
export function storedStack(toolchain: WithVariables, stack: string): StoredStack {
  const name = { project: projectName(), stack: shortName(stack) };
  return { ...name, backend: chooseBackend(toolchain, name, readProject(".").backend?.url) };
}

/** False where no lab can exist, so that a command need not set Pulumi up to learn that. */
export function mayHaveRun(): boolean {
  if (findProgram("pulumi") || process.env.PULUMI_BACKEND_URL || existsSync(homePath("state"))) return true;
  const homes: Record<string, string>[] = [{}, { PULUMI_HOME: homePath("pulumi") }];
  return Boolean(readProject(".").backend?.url) || homes.some((env) => login({ env }));
}

/** What points Pulumi at our folder and its passphrase, which are made if need be. The user's backend needs nothing. */
export function backendVariables({ local }: Backend, progress: Progress): Record<string, string> {
  if (!local) return {};
  mkdirSync(homePath("state"), { recursive: true, mode: 0o700 });
  if (usersPassphrase()) return { PULUMI_BACKEND_URL: localUrl() };
  ensurePassphrase(progress);
  return { PULUMI_BACKEND_URL: localUrl(), PULUMI_CONFIG_PASSPHRASE_FILE: passphraseFile() };
}
