/** Writes logs as Ansible does. */

export const task = (title: string, ...lines: string[]) => `TASK [${title}] ****\n${lines.join("\n")}\n\n`;
export const fatal = (msg: string, host = "m") => `fatal: [${host}]: FAILED! => ${JSON.stringify({ msg })}`;
export const recap = (failed: number, host = "m") =>
  `PLAY RECAP ****\n${host} : ok=9 changed=1 unreachable=0 failed=${failed}\n`;
export const attempt = (log: string, status: number) =>
  `=== started install at 2026-01-15T18:00:00Z\n${log}\n=== exit ${status}\n`;
export const quiet = task("etcd : Copy a file", "ok: [m]").repeat(30);

export const eachLine = (prefix: string) => (log: string) => log.replace(/(?<=^|\n)/g, prefix);

/** A message in each of the forms in which it reaches a log. */
export const CALLBACKS: Record<string, (msg: string) => string> = {
  alone: (msg) => msg,
  json: (msg) => fatal(msg),
  verbose: (msg) => `fatal: [m]: FAILED! => ${JSON.stringify({ changed: false, msg }, null, 4)}`,
  yaml: (msg) => `fatal: [m]: FAILED! => changed=false\n  msg: |-\n${eachLine("    ")(msg)}`,
  debug: (msg) => `fatal: [m]: FAILED! => {\n    "changed": false\n}\n\nMSG:\n\n${msg}`,
  summary: (msg) => `Failure summary:\n\n  1. Hosts:    m\n     Play:     P\n     Task:     T\n     Message:  ${msg}`,
  "summary without labels": (msg) => `Failure summary:\n\n  1. m\n     P\n     T\n     ${msg}`,
};
