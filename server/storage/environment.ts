import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parse } from "dotenv";
import type { Workspace } from "./workspace";

export type Variables = Readonly<Partial<Record<string, string>>>;

/** `process` and `file` are not merged, because an API key is sent only to a base URL from the same source. */
export interface Environment {
  process: Variables;
  file: Variables;
  /**
   * The directory in which Settings stores API keys. It is outside the workspace, so no backup or export contains them.
   */
  configDir: string;
}

/**
 * Uppercases names and strips trailing semicolons. No valid name is lowercase, and no valid value ends in a semicolon.
 */
function readDotEnv(path: string): Variables {
  const entries = Object.entries(parse(legacyHookDecode(readFileSync(path))));
  return Object.fromEntries(entries.map(([name, value]) => [name.toUpperCase(), value.replace(/;$/, "")]));
}

export function readEnvironment(workspace: Workspace, variables: Variables): Environment {
  const path = join(workspace.root, ".env");
  const file = existsSync(path) ? readDotEnv(path) : {};
  const configRoot = variables.XDG_CONFIG_HOME || variables.APPDATA || join(homedir(), ".config");
  return { process: variables, file, configDir: join(configRoot, "burnish") };
}

export function getVariable(environment: Environment, name: string): string | undefined {
  return environment.process[name] || environment.file[name] || undefined;
}
