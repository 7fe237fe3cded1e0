import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/studio";

const SETUP_SCRIPT = fileURLToPath(new URL("../../scripts/setup.js", import.meta.url));

const createLockfile = (packages) => JSON.stringify({ packages });
const INSTALLED_PACKAGES = { "node_modules/better-sqlite3": { version: "1.0.0" } };
const REPOSITORY_FILES = {
  "package-lock.json": createLockfile({
    "": {},
    ...INSTALLED_PACKAGES,
    "node_modules/other-platform": { optional: true },
  }),
  "node_modules/.package-lock.json": createLockfile(INSTALLED_PACKAGES),
  "node_modules/better-sqlite3/index.js": "module.exports = class {}",
  "package.json": "{}",
  "bin/npm": '#!/bin/sh\necho "npm $1"',
  ...Object.fromEntries(
    [
      "index.html",
      "vite.config.ts",
      "scripts/a",
      "src/a",
      "server/a",
      "docs/reference/openapi.json",
      "dist/server/setup-browser.js",
    ].map((path) => [path, ""]),
  ),
};

test.skipIf(process.platform === "win32").each([
  ["skips the install after the user's own npm ci", {}, false],
  ["installs when a package is missing", { "node_modules/.package-lock.json": createLockfile({}) }, true],
  [
    "installs when the lockfile has changed",
    { "package-lock.json": createLockfile({ "node_modules/better-sqlite3": { version: "2.0.0" } }) },
    true,
  ],
  ["installs when SQLite does not load", { "node_modules/better-sqlite3/index.js": "throw new Error()" }, true],
])("setup %s", (_, overrides, isInstallExpected) => {
  const cwd = createTempDirectory();
  for (const [path, content] of Object.entries({ ...REPOSITORY_FILES, ...overrides })) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true });
    writeFileSync(join(cwd, path), content, { mode: 0o755 });
  }
  const { status, stderr } = spawnSync(process.execPath, [SETUP_SCRIPT], { cwd, env: { PATH: join(cwd, "bin") } });
  expect([status, stderr.includes("npm ci")]).toEqual([0, isInstallExpected]);
});
