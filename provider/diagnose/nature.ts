/**
 * The kinds of failure that any task can have. Where no rule knows the message, its kind still tells whether another
 * attempt can help, and what to look at.
 */
import { ERROR_WORDS, STUCK } from "./message";
import { NO_ANSWER } from "./patterns";
import { ifSeen, inLab, okd, type Step } from "./remedy";
import type { Result } from "./result";

/** The kinds that are specific enough to be named as the cause. */
export type GeneralCause = "variable-undefined" | "program-missing" | "permission-denied" | "file-missing";

export interface Nature {
  cause?: GeneralCause;
  retry: boolean;
  meaning: string;
  /** What the user sees, in Markdown. */
  seen: string;
  remedy: Step[];
  /** Neither the task's title nor anything else in the log explains such a failure better than its message does. */
  decisive?: true;
  /** It does not hold for a lab's logs. */
  onlyByHand?: true;
  /** The task's title and the message are in lower case. */
  fits(failure: Result & { task: string }): boolean;
}

/** Playbooks try a flaky command three or four times, and wait with more attempts. */
const ATTEMPTS_OF_A_WAIT = 5;
const WAIT_RAN_OUT = /timed out waiting for the condition|still waiting for/;
const WAIT =
  /\b(wait|waiting|poll)\b|verify .*(server|is running|is available)|health for cluster|cluster health$|check for apiservices/;

/** The titles of tasks that do nothing but fail, and of those that test something. */
const FAIL_TASK = /(^|[:|] )(fail|assert|abort|stop|stopping|error)( |$)/;
const CHECK_TASK = /(^|[:|] )(ensure|validate|verify|check|test|at least)\b/;

function isWait({ task, attempts, message }: Result & { task: string }): boolean {
  return WAIT.test(task) || attempts >= ATTEMPTS_OF_A_WAIT || WAIT_RAN_OUT.test(message);
}

function says(...patterns: RegExp[]): Nature["fits"] {
  return ({ message }) => patterns.some((pattern) => pattern.test(message));
}

const CHECK = {
  retry: false,
  meaning: "The playbook has tested a condition of its own, which is not met.",
  remedy: [
    "Do what the message asks. If it does not say, find the task by its title in the playbooks, and read its condition.",
    inLab(okd("The installer's variables come from `install.variables`.")),
  ],
};

export const ASSERTION: Nature = {
  ...CHECK,
  seen: "An `assert` or `fail` task",
  decisive: true,
  fits: ({ isAssertion, task }) => isAssertion || (FAIL_TASK.test(task) && !/\bstop(ping)? (?!if)/.test(task)),
};

const UNCLEAR: Nature = {
  retry: true,
  meaning: "The message does not tell whether the failure will last.",
  seen: "Anything else",
  remedy: [
    ifSeen(
      /no_log/,
      "The task hides its output. Take `no_log` out of it to see the reason, and keep that log private.",
    ),
    "Run again once. If it fails in the same way, run the step by hand on that machine with more output, which is -vvv for Ansible.",
    "`lab diagnose` may find more in the whole log together with that machine's journal.",
  ],
  fits: () => true,
};

/** The first that fits is the failure's nature. */
export const NATURES: Nature[] = [
  {
    cause: "variable-undefined",
    retry: false,
    meaning: "A task uses a variable or a fact that is not set.",
    seen: "`'NAME' is undefined`, `'dict object' has no attribute`",
    remedy: [
      "If the name is a variable or a group of the inventory, set it. If it is a fact or a task's result, see whether an earlier task failed or was skipped on that host, as with --limit or --tags, and whether the version of Ansible suits the playbooks.",
      inLab(okd("The installer's variables come from `install.variables`.")),
    ],
    decisive: true,
    // A wait's condition also breaks on the empty answer of an API that is not up yet.
    fits: (failure) =>
      /' is undefined/.test(failure.message) ||
      (/undefined ?variable|object'? has no element|object' has no attribute/.test(failure.message) &&
        !isWait(failure)),
  },
  {
    cause: "program-missing",
    retry: false,
    meaning: "A program is not installed, or not in the PATH.",
    seen: "`command not found`, `'keytool' is unavailable`, `[ERROR FileExisting-conntrack]`",
    remedy: [
      "Install the program on the machine that needs it: the control node if the message says so, or else the task's host. If it is there, check the PATH under sudo, which often lacks /usr/local/bin.",
      ifSeen(/^\[errno 2\]/m, "Ansible words it like this when a task's command does not exist."),
      ifSeen(/python|interpreter/, "ansible_python_interpreter names the Python that Ansible uses on a host."),
    ],
    decisive: true,
    fits: says(
      /command not found|sh: (\d+: )?\S+: not found|executable file not found|not found in system path/,
      /failed to find required executable|' is unavailable\. please install|set the interpreter/,
      /^\[errno 2\] no such file or directory(: b?'[\w-]+'.*)?$|\/bin\/[\w.-]+: no such file/m,
    ),
  },
  {
    cause: "permission-denied",
    retry: false,
    meaning: "The user who runs the step may not do it.",
    seen: "`Permission denied`, `sudo: a password is required`, `[ERROR IsPrivilegedUser]`",
    remedy: [
      ifSeen(
        /sudo|as root|be root|become/,
        "The step needs root. Use sudo, and for Ansible allow it without a password or pass --ask-become-pass.",
      ),
      ifSeen(
        /local director|local tmp/,
        "The path is on the machine where Ansible runs. An earlier run as another user may have left it.",
      ),
      "Check who owns the path and the folders above it, with `namei -l PATH`, and which user the step runs as. If those fit, look for a read-only mount or a denial by SELinux.",
    ],
    decisive: true,
    fits: says(
      /permission denied|operation not permitted|read-only file system|destination \S+ not writable/,
      /a password is required|(missing|incorrect) (sudo|become) password|not in the sudoers|must have a tty/,
      /not running as root|need to be root|must be (run as )?root/,
    ),
  },
  ASSERTION,
  {
    retry: false,
    meaning: "One side does not trust the other's certificate.",
    seen: "`x509: certificate signed by unknown authority`, `certificate is valid for …, not …`",
    remedy: [
      "Check that the client uses this cluster's CA and a name that the certificate lists. A kubeconfig or certificates from an earlier install are the usual reason, and a proxy in between is another.",
    ],
    decisive: true,
    fits: says(/x509: |certificate.verify.failed|tls: bad certificate|certificate issuer is not recognized/),
  },
  {
    retry: false,
    meaning: "kubectl has found no kubeconfig, and has tried its built-in address.",
    seen: "`The connection to the server localhost:8080 was refused`",
    remedy: [
      "Set KUBECONFIG, or copy the master's admin kubeconfig to ~/.kube/config of the user who runs the command. If there is none, the install has not come that far.",
    ],
    onlyByHand: true,
    fits: says(/server localhost:8080 was refused/),
  },
  {
    retry: true,
    meaning: "Something did not answer, or not in time.",
    seen: "`connection refused`, `timed out`, `Service Unavailable`",
    remedy: [
      "Run again. If it stays, check from that machine that the address is right, that the service behind it runs, and that no firewall or proxy is in the way.",
      ifSeen(
        /webhook|error from server/,
        "If the API itself says so, it is overloaded, or waits for a webhook whose pod is not ready.",
      ),
    ],
    fits: (failure) => failure.wasCutOff || (NO_ANSWER.test(failure.message) && !WAIT_RAN_OUT.test(failure.message)),
  },
  {
    retry: true,
    meaning: "A wait ran out, and the message does not show why.",
    seen: "A task that was tried many times, or that is called a wait",
    remedy: [
      "Run again, since a slow machine may only need more time. If it stays, read the state and the log of what the task waits for.",
    ],
    fits: isWait,
  },
  {
    cause: "file-missing",
    retry: false,
    meaning: "A file or a folder is not there.",
    seen: "`No such file or directory`, `Could not find or access`",
    remedy: [
      "If the path comes from your inventory or command, correct it. If the install should have made it, look for the earlier step that failed or was skipped on that machine.",
      ifSeen(
        /could not find or access|on the ansible controller/,
        "This file is looked for on the machine where Ansible runs.",
      ),
    ],
    fits: says(
      /no such file or directory|could not find or access|file (was )?not found|unable to find '\S+' in expected paths/,
      /(file|path|directory|source|destination|\/\S+) (\S+ )?(does not|doesn't) exist|(source|file|path) \S+ not found/,
    ),
  },
  {
    retry: false,
    meaning: "A module or a script has crashed.",
    seen: "`MODULE FAILURE`, a Python traceback",
    remedy: [
      "Read the traceback's last line, which -vvv shows whole. The usual reasons are a version of Ansible or Python that the playbooks were not made for, and a variable of the wrong type.",
    ],
    fits: says(
      /module failure|exception occurred|traceback \(most recent|\b(attribute|key|type|value|index|name|syntax|unicode\w+)error\b|^panic: |undefined method/m,
    ),
  },
  {
    retry: false,
    meaning: "A program refuses what it was given, or what it has found.",
    seen: "`invalid`, `not supported`, `must be`, `already exists`, `Forbidden`",
    remedy: ["Correct the option, the variable or the file that the message names, and run again."],
    fits: says(
      /^error! |\binvalid\b|unsupported|not supported|unknown (flag|option|field|command)|illegal option|syntax error/m,
      /(unable to|failed to|cannot|could not|couldn't) (parse|decode|unmarshal)|error (parsing|converting|validating)/,
      /\bmust (be|have|provide|not)\b|(is|are) required|requires that you|required (argument|variable)|not a valid|\bexpects\b|template error/,
      /already in use|could not find the requested service|checksum .* did not match|forbidden\W.* user .* cannot/,
      // A request to the API that has timed out may have made its object all the same.
      /^(?!.*from server).*already exists/m,
      /is not (installed|set|defined|allowed|configured)|mutually exclusive|no longer (supported|available|used)/,
    ),
  },
  {
    ...CHECK,
    seen: "A task whose title starts with `Ensure`, `Validate` or `Check`, and that runs no command",
    fits: ({ task, message, ranCommand, attempts }) =>
      CHECK_TASK.test(task) && !task.endsWith(" installed") && message !== "" && !ranCommand && attempts === 1,
  },
  {
    retry: false,
    meaning: "A pod's program ends each time it starts, or its image cannot be pulled.",
    seen: "`CrashLoopBackOff`, `ImagePullBackOff`",
    remedy: [
      "`kubectl describe pod` gives the pod's events, and `kubectl logs --previous` what its program last said.",
    ],
    onlyByHand: true,
    fits: says(/(crashloop|imagepull)backoff|back-off restarting failed container/),
  },
  {
    retry: true,
    meaning: "A pod or a node is not ready yet.",
    seen: "`Pending`, `ContainerCreating`, `NotReady`",
    remedy: ["Give it some minutes. If it stays, the events in `kubectl describe` say what it waits for."],
    fits: says(STUCK),
  },
  {
    retry: false,
    meaning: "A program has given a reason for failing, and nothing in it speaks of time or of a connection.",
    seen: "Any other error, in an install that no lab ran",
    remedy: [
      "Correct what the message names. If it names nothing, run the step by hand on that machine with more output, which is -vvv for Ansible.",
      "`lab diagnose` may find more in the whole log together with that machine's journal.",
    ],
    // By hand, such an error nearly always comes from the set-up. A lab's set-up has been checked, and its load has not.
    onlyByHand: true,
    fits: says(ERROR_WORDS),
  },
  UNCLEAR,
];

export function natureOf(task: string, result: Result, hasLab: boolean): Nature {
  const failure = { ...result, task: task.toLowerCase(), message: result.message.toLowerCase() };
  return NATURES.find((nature) => !(hasLab && nature.onlyByHand) && nature.fits(failure)) ?? UNCLEAR;
}

/** Whether the nature gives a reason to think that the failure may pass, and does not merely allow it. */
export function looksTemporary(nature: Nature): boolean {
  return nature.retry && nature !== UNCLEAR;
}
