#!/usr/bin/env node
import { CommanderError } from "commander";
import { normalizeError } from "../storage/normalize-error";
import { createProgram } from "./program";
import { logProgress, UsageError } from "./terminal";

// Ignore EPIPE, so that the command finishes even if a reader such as `head` closes the pipe early.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    logProgress(normalizeError(error).message);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  }
}
