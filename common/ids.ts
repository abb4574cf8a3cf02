import { randomBytes } from "node:crypto";

/** New at each creation, so that whatever is triggered by it runs again. */
export function randomId(digits = 8): string {
  return randomBytes(digits / 2).toString("hex");
}
