import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { AgentLaunch } from "../../src/core/api/endpoints/agents";
import type { Workspace } from "../storage/workspace";

/** The relative path is valid from both `server/app` and `dist/server`. */
export const CLI_PATH = fileURLToPath(new URL("../../dist/server/burnish.js", import.meta.url));

/** All paths are absolute, because a desktop client has neither the shell's `PATH` nor its working directory. */
export function getAgentLaunch({ root }: Workspace, port = 0): AgentLaunch {
  return {
    command: process.execPath,
    args: [CLI_PATH, "mcp", "--dir", root, "--port", String(port)],
    isWindows: process.platform === "win32",
    defaultRoot: join(root, "projects"),
  };
}
