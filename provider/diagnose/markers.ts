/** The lines that give a log its structure. They may follow a prefix that no list foresees, so few are anchored. */
import { anyOf } from "./patterns";

export const MARKER = anyOf([
  /(?<job>^=== )/,
  /(?:^[\s`*]{0,40}|\s(?=(?:TASK|RUNNING) .{0,300}\] \*))(?:TASK|RUNNING HANDLER):? \[(?<task>.{0,300})/,
  /(?:^|\s)(?<play>PLAY \[|PLAY RECAP|NO MORE HOSTS LEFT|INSTALLER STATUS|Failure summary:)/,
  /(?:fatal|failed): \[\*{0,2}(?<failed>[\w.:<>@-]{1,253})\*{0,2}(?: -> [^\]]{1,300})?\](?=:| \(| =>|$)/,
  // People put anything in the place of a host's name, or paste a result without its start.
  /fatal: \[(?<anyHost>[^\]]{1,253})\]: (?:FAILED|UNREACHABLE)!/,
  /^[\s`]{0,9}(?<noHost>)(?:(?:FAILED|UNREACHABLE)! =>|\(item=.{1,300}?\) => \{)/,
  /(?<interrupted>User interrupted execution)/,
  // Ansible 1 prints a failure's fields after its result.
  /^(?<field>msg|stderr|stdout): \S/,
  /^(?<crash>ERROR! )/,
  /^(?<reset>\[reset\] )/,
  /(?<kubeadm>^\[preflight\] Running pre-flight checks)/,
  /(?:^|\s)(?:ok|changed|skipping): \[(?<passed>[\w.:-]{1,253})[\] ]/,
  /^(?<adHoc>[\w.-]{1,253}) \| (?:FAILED|UNREACHABLE)/,
  /FAILED - RETRYING: (?<retry>.{0,300})/,
  /(?:^|\s)(?<ignoring>\.\.\.ignoring)/,
  /(?<recap> : ok=\d)/,
  /(?<phase>: In Progress \()/,
  /FAILED \[(?<preflight>[a-z-]{1,40})\] /,
  /^ {0,16}\d{1,3}\. (?<entry>Hosts?: {1,9})?(?<summary>[\w.-]{1,253})(?:,|\s{0,200}$)/,
  /^\s{0,16}Hosts: {1,9}(?<hosts>[^\s,]{1,253})/,
  /^\s{0,16}(?<message>Task: {2,9}(?<summaryTask>.{1,300})|Message: {2,9}\S)/,
  /^\s{0,20}(?<check>(?:Details: {1,9})?check "\w{1,40}":)/,
  /(?<exception>n exception occurred during task execution|The full traceback is:)/,
  /(?<warning>\[(?:DEPRECATION )?WARNING\]:)/,
  /^\s{0,9}(?<block>STDOUT|STDERR|MSG|MODULE_STDOUT|MODULE_STDERR|EXCEPTION|RESULTS):\s{0,9}$/,
  // What -vvv says of each connection, where every failed command is a failure to connect.
  /^\s{0,9}(?<chatter><[\w.:-]{1,253}> )/,
]);

/** How tools other than Ansible say that all is well, whatever they printed before. */
export const SUCCESS =
  /has initialized successfully|This node has joined the cluster|Apply complete! Resources|Installation is complete/;

/** How yum says it. That settles its own errors, but not those of an installer. */
export const YUM_SUCCESS = /^\s{0,9}Complete!/;

export const CODE_FENCE = /^\s{0,9}(```\w{0,20}|~~~|<\/?pre>)\s{0,9}$/;

/** Words of a person, whose guesses are no evidence. */
const PROSE =
  /(?:^|[\s(])(?:I(?:'m|'ve|'d|(?= [a-z]))|[Ww]e(?:'ve)?|[Mm]y|[Oo]ur|[Mm]aybe|[Pp]erhaps|[Aa]nyone|[Ss]omeone|[Cc]ould (?:it|this)|[Ii]s (?:it|this)|might be|[Tt]hanks|[Tt]ried|[Aa]lready checked|not the)[ ,]/;
const MACHINE = /\d\d:\d\d:\d\d|^\s*(?:"|\[|ERROR!|Error:|E: )/;

export function isProse(line: string): boolean {
  return PROSE.test(line) && !MACHINE.test(line);
}

/**
 * The installer pulls images that a lab has preloaded, and ignores the outcome. So in our own logs, a pull
 * that fails counts only when the kubelet or a failed task reports it.
 */
export const PRE_PULL_TASK = /pre-?pull/i;
export const DAEMON_PULL = /level=\w+ msg=.*(?:pull|images\/create|registry|endpoint)/i;

export const DIAGNOSTIC_TASK = /debug|\blogs?\b|events|journal|status|describe|dump|output|print/i;

/** A message that lists every check that has failed. */
export const CHECK_LIST = /One or more checks failed|check "\w+":|\[ERROR [\w./-]+\]/;

/** A task that only announces a failure, whose reason was printed before. */
export const REPORTING_TASK = /(?:^|[:|] )(?:fail|report|stop if)|errors$|^$/i;
