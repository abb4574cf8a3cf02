/** A stack may be given as `org/stack` or `org/project/stack`. Files and libvirt's names have only the last part. */
export function shortName(stack: string): string {
  return stack.slice(stack.lastIndexOf("/") + 1);
}
