import { virsh } from "./virsh";

const answers = new Map<string, Promise<boolean>>();

/** For a preview, which must work without the hypervisor. It asks only once, since a silent host takes long to give up. */
export function hypervisorAnswers(uri: string): Promise<boolean> {
  const answer = answers.get(uri) ?? virsh(uri, "uri").then(Boolean, () => false);
  answers.set(uri, answer);
  return answer;
}
