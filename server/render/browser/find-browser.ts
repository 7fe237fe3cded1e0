import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { AppError } from "../../../src/core/errors";
import { type Environment, getVariable, type Variables } from "../../storage/environment";

const FULL_BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge"];

function listDirectory(directory: string): string[] {
  return existsSync(directory) ? readdirSync(directory).map((name) => join(directory, name)) : [];
}

function listPlaywrightShells(env: Variables): string[] {
  const cacheDirectories: Partial<Record<NodeJS.Platform, string>> = {
    darwin: join(homedir(), "Library", "Caches"),
    win32: env.LOCALAPPDATA,
  };
  const cacheDirectory = cacheDirectories[process.platform] ?? env.XDG_CACHE_HOME ?? join(homedir(), ".cache");
  return listDirectory(env.PLAYWRIGHT_BROWSERS_PATH || join(cacheDirectory, "ms-playwright"))
    .filter(
      (directory) =>
        /chromium_headless_shell-\d+$/.test(directory) && existsSync(join(directory, "INSTALLATION_COMPLETE")),
    )
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .flatMap(listDirectory)
    .flatMap((directory) =>
      ["chrome-headless-shell", "chrome-headless-shell.exe"].map((name) => join(directory, name)),
    );
}

function listApplicationPaths(env: Variables): string[] {
  const macPaths = ["Google Chrome", "Chromium", "Microsoft Edge"].map(
    (app) => `/Applications/${app}.app/Contents/MacOS/${app}`,
  );
  const windowsPaths = [env.PROGRAMFILES, env["PROGRAMFILES(X86)"], env.LOCALAPPDATA].flatMap((directory) =>
    directory
      ? [
          join(directory, "Google/Chrome/Application/chrome.exe"),
          join(directory, "Microsoft/Edge/Application/msedge.exe"),
        ]
      : [],
  );
  return [...macPaths, ...windowsPaths];
}

function listPathCandidates(env: Variables, name: string): string[] {
  return env.PATH?.split(delimiter).map((directory) => join(directory, name)) ?? [];
}

/**
 * Returns the configured browser, or else a headless shell. A shell is 3 to 5 times faster than a full browser, and
 * ignores the company policies that can override a full browser's proxy.
 */
export function findPreferredBrowser(environment: Environment): string | undefined {
  const configuredPath = getVariable(environment, "BURNISH_BROWSER");
  if (configuredPath && !existsSync(configuredPath)) {
    throw new AppError(
      "no-browser",
      `BURNISH_BROWSER is “${configuredPath}”, which does not exist. Correct the path or unset the variable.`,
    );
  }
  const env = environment.process;
  return (
    configuredPath ??
    [...listPathCandidates(env, "chromium-headless-shell"), ...listPlaywrightShells(env)].find(existsSync)
  );
}

export function findBrowser(environment: Environment): string | undefined {
  const env = environment.process;
  const fullBrowserPaths = FULL_BROWSER_NAMES.flatMap((name) => listPathCandidates(env, name));
  return findPreferredBrowser(environment) ?? [...fullBrowserPaths, ...listApplicationPaths(env)].find(existsSync);
}

export function requireBrowser(environment: Environment): string {
  const path = findBrowser(environment);
  if (path) return path;
  throw new AppError(
    "no-browser",
    "No Chromium was found to render pages with: run “burnish doctor --install-browser”, or set BURNISH_BROWSER.",
  );
}
