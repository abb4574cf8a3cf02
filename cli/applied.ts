/** What the last successful `up` of a stack was given. Losing it costs only a preview. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { digest } from "../common/digest";
import { homePath } from "../common/paths";
import { redact } from "../common/redact";
import { shortName } from "../common/stack-name";
import { stampOf } from "../common/stamps";
import type { Plan } from "../components/config/plan";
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
