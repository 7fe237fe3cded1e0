import { randomBytes } from "node:crypto";

/** Returns 16 random hexadecimal digits, which is short enough for a URL. */
export function createId(): string {
  return randomBytes(8).toString("hex");
}
