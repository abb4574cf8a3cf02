/** What the last successful `up` of a stack was given. Losing it costs only a preview. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { stampOf } from "../distributions/files";
import { homePath } from "../host/paths";
import { digest } from "../plan/digest";
import type { Plan } from "../plan/plan";
import { redact } from "../plan/redact";
import { shortName } from "../plan/stack-name";
import { projectName } from "./project";

export interface Applied {
  ever: boolean;
  same: boolean;
  record(): void;
}

export function lastApplied(stack: string, plan: Plan, uri: string): Applied {
  const file = homePath("applied", projectName(), shortName(stack));
  const now = digest([
    { ...plan, adminPassword: undefined, proxy: redact(JSON.stringify(plan.proxy)) },
    uri,
    stampOf("index.ts"),
    stampOf("package-lock.json"),
  ]);
  return {
    ever: existsSync(file),
    same: existsSync(file) && readFileSync(file, "utf8") === now,
    record() {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, now);
    },
  };
}
