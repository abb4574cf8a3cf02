/** Tells whether an attempt has ended exactly as the one before it. */
import type { AnsibleLog } from "../diagnose/ansible-log";

/** What differs between any two attempts: times, durations, processes, clients' ports and temporary names. */
const INCIDENTAL =
  /\d{4}-\d\d-\d\d|\b(?:[IWEF]\d{4} )?\d?\d:\d\d:\d\d[\d.]*(?: +\d+ (?=\S+\.go))?|T\d\d:[\d:.]+|\b(?:\d+[hm])*[\d.]+m?s\b|\[\d+\]|:\d+(?=->)|\/tmp\/\S+|ansible-tmp-\S+/g;

function fingerprint(log: AnsibleLog): string {
  const failures = log
    .failures()
    .map(({ host, task, items, message }) => [host, task, items, message.replace(INCIDENTAL, "")]);
  return JSON.stringify(failures.sort());
}

/** Fewer failed hosts or items, a later task or another message is a gain, however small. */
export function cameBackUnchanged(before: AnsibleLog, now: AnsibleLog): boolean {
  return now.failures().length > 0 && fingerprint(before) === fingerprint(now);
}
