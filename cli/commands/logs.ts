import { INSTALL_LOG } from "../../host/job";
import type { Invocation } from "../invocation";
import { onNode } from "./ssh";

export default function logs(invocation: Invocation): Promise<void> {
  const absent = `sudo test -e ${INSTALL_LOG} || { echo 'No playbook has run yet.' >&2; exit 1; }`;
  return onNode(invocation, undefined, [`${absent}; sudo tail -n +1 ${invocation.follow ? "-F" : ""} ${INSTALL_LOG}`]);
}
