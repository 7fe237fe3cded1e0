import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, beforeEach } from "vitest";
import { startFakeModels } from "../fake-models";
import { startCommand } from "../support/process";
import { createTempDirectory } from "../support/studio";

/** Starts the fake model server for one test file. */
export async function createCommandFixture() {
  const fake = await startFakeModels();
  beforeEach(() => fake.reset());
  afterAll(() => fake.close());
  return { fake, createProject: (files = {}) => createProject(fake, files) };
}

/** Writes `files` to a temporary directory, and returns functions that run the CLI there, on a new workspace. */
function createProject(fake, files) {
  const cwd = createTempDirectory();
  const dir = join(cwd, "workspace");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(
      join(cwd, name),
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
    );
  }
  const startCli = (args, options = {}) =>
    startCommand([...args, ...(args.includes("--dir") ? [] : ["--dir", dir])], { cwd, env: fake.getEnv(), ...options });
  return { cwd, dir, startCli, runCli: (...args) => startCli(args).completion };
}
