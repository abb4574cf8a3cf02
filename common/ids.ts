import { randomBytes } from "node:crypto";

export function randomId(digits = 8): string {
  return randomBytes(digits / 2).toString("hex");
}
