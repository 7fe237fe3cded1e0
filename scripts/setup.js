// This script runs before any package is installed, so it is plain JavaScript and imports only Node's modules.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const BUILD_INPUTS = [
  "package.json",
  "package-lock.json",
  "index.html",
  "vite.config.ts",
  "scripts",
  "src",
  "server",
  "docs/reference/openapi.json",
];
const BUILD_STAMP = "dist/.built";

/** @param {string} message @returns {never} */
function exitWithError(message) {
  console.error(message);
  process.exit(1);
}

/** @param {string} path @returns {string[]} */
function listFileSignatures(path) {
  const stats = statSync(path);
  if (stats.isDirectory()) return readdirSync(path).flatMap((name) => listFileSignatures(join(path, name)));
  return path.includes(".test.") ? [] : [`${path} ${stats.size} ${stats.mtimeMs}`];
}

/** @param {string} message @param {string} command @returns {void} */
function runStep(message, command) {
  console.error(message);
  const { status } = spawnSync(command, { shell: true, stdio: ["ignore", 2, 2] });
  if (status !== 0) exitWithError(`“${command}” failed; its output above says why.`);
}

/** @param {string} path @returns {Record<string, { version?: string, optional?: boolean }>} */
function readLockedPackages(path) {
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/**
 * Compares the lockfile with npm's own record of `node_modules`, so that a manual `npm ci` is recognized.
 * @returns {boolean}
 */
function arePackagesInstalled() {
  const installedPackages = readLockedPackages("node_modules/.package-lock.json");
  const matchesLockfile = Object.entries(readLockedPackages("package-lock.json")).every(([path, lockedPackage]) => {
    if (path === "") return true;
    return path in installedPackages
      ? installedPackages[path]?.version === lockedPackage.version
      : lockedPackage.optional;
  });
  // SQLite is compiled for one platform and one version of Node's native interface.
  const openDatabaseScript = 'new (require("better-sqlite3"))(":memory:")';
  return (
    matchesLockfile && spawnSync(process.execPath, ["--input-type=commonjs", "-e", openDatabaseScript]).status === 0
  );
}

const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (!(major >= 24 || (major === 22 && minor >= 12) || (major === 20 && minor >= 19)))
  exitWithError(
    `Burnish needs Node 24 or later, 22.12 or a later 22, or 20.19 or a later 20; this is ${process.version}.`,
  );

if (!arePackagesInstalled()) {
  runStep(
    "Installing packages. The first time, compiling SQLite can take two minutes…",
    "npm ci --include=dev --no-audit --no-fund",
  );
}

const buildDigest = createHash("sha256").update(BUILD_INPUTS.flatMap(listFileSignatures).join("\n")).digest("hex");
if (!existsSync(BUILD_STAMP) || readFileSync(BUILD_STAMP, "utf8") !== buildDigest) {
  runStep("Building the studio…", "npm run --silent build");
  writeFileSync(BUILD_STAMP, buildDigest);
}

if (spawnSync(process.execPath, ["dist/server/setup-browser.js"], { stdio: "inherit" }).status !== 0) process.exit(1);
