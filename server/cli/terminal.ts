import { createInterface } from "node:readline/promises";
import { AppError } from "../../src/core/errors";

/** An invalid argument or input file. The process exits with status 2 instead of 1. */
export class UsageError extends AppError {
  constructor(message: string) {
    super("invalid", message);
  }
}

const CLEAR_LINE = "\r\x1b[2K";
let statusLine = "";

/** Prevents a node title or a model reply from injecting terminal escape sequences. */
export function stripControlCharacters(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, "");
}

/** Writes a permanent line to stderr, above the status line. */
export function logProgress(line: string): void {
  process.stderr.write(`${statusLine && CLEAR_LINE}${stripControlCharacters(line)}\n${statusLine}`);
}

/** Replaces the status line. Does nothing if stderr is not a TTY. */
export function showStatus(line: string): void {
  if (!process.stderr.isTTY) return;
  statusLine = stripControlCharacters(line)
    .replace(/\s+/g, " ")
    .slice(0, (process.stderr.columns || 80) - 1);
  process.stderr.write(CLEAR_LINE + statusLine);
}

export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stderr.isTTY;
}

/** Returns undefined if the prompt is aborted by `signal`, Ctrl-C or Ctrl-D. */
export async function promptUser(question: string, signal: AbortSignal): Promise<string | undefined> {
  showStatus("");
  const lineReader = createInterface({ input: process.stdin, output: process.stderr });
  const closeEvent = new Promise<undefined>((resolve) => lineReader.once("close", () => resolve(undefined)));
  const answer = await Promise.race([
    lineReader.question(`${question} `, { signal }).catch(() => undefined),
    closeEvent,
  ]);
  lineReader.close();
  return answer?.trim();
}

/** Aborts on the first SIGINT, SIGTERM or SIGHUP, so that finished work is saved. A repeated signal kills the process. */
export function createInterruptSignal(): AbortSignal {
  const controller = new AbortController();
  for (const signalName of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signalName, () => controller.abort());
  return controller.signal;
}
