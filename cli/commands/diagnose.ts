import { resolve } from "node:path";
import { isatty } from "node:tty";
import { describeDiagnosis, Diagnoser } from "../../provider/diagnose";
import { checkLog, readLog } from "../../provider/diagnose/log-file";
import type { Invocation } from "../invocation";

export default async function showDiagnosis(invocation: Invocation): Promise<void> {
  const { args, from, json } = invocation;
  const names = args.length || isatty(0) ? [...new Set(args)] : ["-"];
  for (const name of names) if (name !== "-") await checkLog(resolve(from, name));

  const diagnoser = new Diagnoser();
  let given = args.length > 0;
  for (const name of names) {
    for await (const text of name === "-" ? readLog("standard input", process.stdin) : readLog(resolve(from, name))) {
      given ||= text.trim() !== "";
      diagnoser.write(text);
    }
    diagnoser.endLog();
  }
  if (!given) {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- it loads much that a user's own log does not need
    const { labLogs } = require("../lab-logs") as typeof import("../lab-logs");
    for (const text of await labLogs(invocation)) diagnoser.write(text).endLog();
  }
  const diagnosis = diagnoser.diagnosis();
  console.log(json ? JSON.stringify(diagnosis, null, 2) : describeDiagnosis(diagnosis));
}
