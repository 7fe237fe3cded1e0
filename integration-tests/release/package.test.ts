import { execFile } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createTempDirectory } from "../support/studio";
import { runMainJobs } from "./main-jobs";

/** Runs npm without the variables set by the enclosing `npm run` and vitest, which would affect the install. */
async function runNpm(args, cwd) {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_ENV$)/.test(name)));
  return (await promisify(execFile)("npm", args, { cwd, env, shell: process.platform === "win32" })).stdout;
}

async function createTarball() {
  const directory = createTempDirectory();
  await runNpm(["pack", "--pack-destination", directory], ".");
  return join(directory, readdirSync(directory)[0]);
}

test.each([
  ["its tarball", createTarball],
  ["a git URL", () => `git+${pathToFileURL(".")}`],
])("installed from %s, the package serves the studio and runs the main jobs", async (_, getPackageSource) => {
  const cwd = createTempDirectory();
  writeFileSync(join(cwd, "package.json"), "{}");
  await runNpm(["install", await getPackageSource()], cwd);
  const packageDirectory = join(cwd, "node_modules", "burnish-studio");
  expect(
    readdirSync(packageDirectory, { recursive: true }).filter(
      (path) => /\.test\.|integration-tests|\.tsx?$/.test(path) && !path.includes("node_modules"),
    ),
  ).toEqual([]);
  expect(["react", "@xyflow", "vite", "vitest"].filter((name) => existsSync(join(cwd, "node_modules", name)))).toEqual(
    [],
  );
  expect(await runNpm(["exec", "--no", "--", "burnish", "--version"], cwd)).toMatch(/^\d+\.\d+\.\d+/);

  await runMainJobs(join(packageDirectory, "dist", "server", "burnish.js"), cwd);
});
