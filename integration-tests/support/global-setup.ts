import { spawnSync } from "node:child_process";

/**
 * Gives the workers and their browsers Linux's batch scheduling policy, under which a message between two processes does
 * not preempt its sender. That halves the context switches. On a system without `chrt`, this does nothing.
 */
export function setup() {
  spawnSync("chrt", ["--batch", "--all-tasks", "--pid", "0", String(process.pid)]);
}
