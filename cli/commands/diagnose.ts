import { diagnose, type Diagnosis } from "../../provider/diagnose";
import { describeDiagnosis } from "../../provider/diagnose/describe";
import { diagnoseFiles } from "../../provider/diagnose/log-file";
import type { Invocation } from "../invocation";

async function diagnoseLab(invocation: Invocation): Promise<Diagnosis> {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- it loads much that a user's own log does not need
  const { labLogs } = require("../lab-logs") as typeof import("../lab-logs");
  return diagnose(...(await labLogs(invocation)));
}

export default async function showDiagnosis(invocation: Invocation): Promise<void> {
  const diagnosis = (await diagnoseFiles(invocation.args, invocation.from)) ?? (await diagnoseLab(invocation));
  console.log(invocation.json ? JSON.stringify(diagnosis, null, 2) : describeDiagnosis(diagnosis));
}
