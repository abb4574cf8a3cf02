/** Logs in the forms that the installer prints: Ansible's with colours, and then its own. */
const task = (title: string, result: string) => `TASK [${title}] ${"*".repeat(20)}\r\n${result}\r\n\r\n`;
const recap = (failed: number) =>
  `PLAY RECAP ${"*".repeat(20)}\r\n\u001b[0;33mlocalhost\u001b[0m    : ok=9 changed=4 unreachable=0 failed=${failed} ignored=1\r\n`;
const fatal = (stderr: string) =>
  `\u001b[0;31mfatal: [localhost]: FAILED! => ${JSON.stringify({ msg: "non-zero return code", rc: 1, stderr })}\u001b[0m`;

export const BEGUN =
  task("preinstall : check k8s version", "changed: [localhost]") +
  recap(0) +
  task("common : Kubesphere | Check openldap", `${fatal("")}\r\n...ignoring`);

const CORE = `${BEGUN}${recap(0)}Start installing monitoring\n`;
export const BANNER = "###   Welcome to KubeSphere!   ###\n";
export const FINISHED = `${CORE}task monitoring status is successful\n${BANNER}`;

export const failedWith = (stderr: string) =>
  BEGUN + task("common : Kubesphere | Deploy openldap", fatal(stderr)) + recap(1);
export const STALE = failedWith('Error: UPGRADE FAILED: "ks-openldap" has no deployed releases');

export function monitoringFailedWith(stderr: string) {
  const event = JSON.stringify({ event_data: { task: "Apply the operator" }, stdout: fatal(stderr) }, null, 2);
  const rule = "*".repeat(150);
  return `${CORE}task monitoring status is failed\n\nTask 'monitoring' failed:\n${rule}\n${event}\n${rule}\n${BANNER}`;
}
