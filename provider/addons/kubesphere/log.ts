/** What the installer's log says. It has no status object, and its pod stays Running whatever happens. */
import { stripVTControlCharacters } from "node:util";
import { AnsibleLog, describeFailure } from "../../diagnose/ansible-log";

export interface InstallerState {
  step: string;
  /** The text to diagnose. */
  text: string;
  /** What failed, in indented lines. */
  failure?: string;
  done: boolean;
}

/** A change of its ConfigMap starts another run in the same log. */
const FIRST_TASK = "TASK [preinstall : check k8s version]";
const CRASH = /^(ERROR! .*|Traceback \(most recent call last\):(\n .*)+\n\S.*)/m;

/** The last playbooks run silently, and a failed one's event is printed as JSON. This puts it as Ansible would. */
function silentFailure(run: string): string | undefined {
  const [, part, event = ""] = /^Task '(.+)' failed:\n\*+\n([^]*?)\n\*+$/m.exec(run) ?? [];
  if (!part) return undefined;
  let said = event;
  let task = part;
  try {
    const { stdout, event_data } = JSON.parse(event) as { stdout?: string; event_data?: { task?: string } };
    said = stripVTControlCharacters(stdout || event).replaceAll("\r", "");
    task = `${part} : ${event_data?.task ?? "its playbook"}`;
  } catch {
    // Another line of the log has come between. The words are still there.
  }
  const fatal = /^(fatal|failed): /m.test(said)
    ? said
    : `fatal: [localhost]: FAILED! => ${JSON.stringify({ msg: said })}`;
  return `TASK [${task}] ***\n${fatal}\nPLAY RECAP ***\nlocalhost : ok=0 changed=0 unreachable=0 failed=1\n`;
}

export function readLog(log: string): InstallerState {
  const plain = stripVTControlCharacters(log).replaceAll("\r", "");
  const run = plain.slice(Math.max(plain.lastIndexOf(FIRST_TASK), 0));
  const text = silentFailure(run) ?? run;
  const ansible = new AnsibleLog([]);
  for (const line of text.split("\n")) ansible.read(line);
  const stopped = CRASH.exec(text)?.[0] ?? /^\S+\s+: ok=.* (unreachable|failed)=[1-9].*/m.exec(text)?.[0];
  const failure = ansible.failures().length ? describeFailure(ansible) : stopped?.replace(/^/gm, "  ");
  const [, task, other] =
    [...run.matchAll(/^TASK \[(.*)\]|^(Start installing .*|task \S+ status is .*)/gm)].at(-1) ?? [];
  // The banner follows a failure of the silent playbooks too.
  const done = !failure && !/^Task '.+' failed:/m.test(run) && run.includes("Welcome to KubeSphere!");
  return { step: task ?? other ?? "starting", text, failure, done };
}
