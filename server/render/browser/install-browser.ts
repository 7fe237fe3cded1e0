import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { AppError } from "../../../src/core/errors";
import type { Environment } from "../../storage/environment";
import { findBrowser, findPreferredBrowser } from "./find-browser";

function runCommand(command: string, args: string[]): boolean {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  // The child's stdout is redirected to stderr, because stdout is reserved for command results.
  return spawnSync(command, args, { stdio: ["ignore", 2, 2], env }).status === 0;
}

function installWithApt(log: (line: string) => void): boolean {
  if (process.getuid?.() !== 0 || !existsSync("/usr/bin/apt-get")) return false;
  log("Installing chromium-headless-shell with apt…");
  const packages = ["chromium-headless-shell", "fonts-liberation", "fonts-dejavu-core"];
  return (
    runCommand("apt-get", ["update", "-qq"]) &&
    runCommand("apt-get", ["install", "-yqq", "--no-install-recommends", ...packages])
  );
}

function installWithPlaywright(log: (line: string) => void): boolean {
  log("Downloading Playwright's Chromium…");
  const cliPath = join(dirname(createRequire(import.meta.url).resolve("playwright/package.json")), "cli.js");
  return runCommand(process.execPath, [cliPath, "install", "--only-shell", "chromium"]);
}

/** Returns the path of a headless shell, which it installs if necessary. If that fails, returns an installed browser. */
export function ensureBrowser(environment: Environment, log: (line: string) => void): string {
  if (!findPreferredBrowser(environment)) {
    log("No headless Chromium was found to render pages with.");
    if (!installWithApt(log)) installWithPlaywright(log);
  }
  const path = findBrowser(environment);
  if (path) return path;
  throw new AppError(
    "no-browser",
    "Chromium could not be installed: install Chrome or Chromium yourself, or set BURNISH_BROWSER.",
  );
}
