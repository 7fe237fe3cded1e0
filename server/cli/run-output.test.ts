import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createTempDirectory } from "../../integration-tests/support/studio";
import { copyToDirectory } from "./run-output";

test.skipIf(process.platform === "win32")("a copy that fails midway leaves nothing under its final name", async () => {
  const [sitePath, outputDirectory] = [join(createTempDirectory(), "site"), createTempDirectory()];
  mkdirSync(sitePath);
  writeFileSync(join(sitePath, "index.html"), "<p>Home</p>");
  // A named pipe cannot be copied.
  execFileSync("mkfifo", [join(sitePath, "pipe")]);
  await expect(copyToDirectory(outputDirectory, sitePath)).rejects.toThrow("FIFO");
  expect(readdirSync(outputDirectory)).toEqual([]);
});
