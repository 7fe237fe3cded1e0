import { mkdir } from "node:fs/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { logProgress } from "../cli/terminal";
import { readEnvironment } from "../storage/environment";
import { resolveWorkspace } from "../storage/workspace";
import { createMcpServer } from "./mcp-server";
import { ProjectDirectory } from "./project-directory";
import { StudioConnector } from "./studio-connector";

interface McpOptions {
  dir: string;
  root?: string;
  port: number;
}

/** Serves until standard input ends. Standard output carries only the protocol, so all else goes to standard error. */
export async function runMcpCommand({ dir, root = ".", port }: McpOptions): Promise<void> {
  const workspace = resolveWorkspace(dir);
  await mkdir(root, { recursive: true });
  const project = new ProjectDirectory(root, workspace, readEnvironment(workspace, process.env).configDir);
  const connector = new StudioConnector(workspace, port);
  process.stdin.once("close", () => connector.close());
  serveStdio(() => createMcpServer(connector, project), { onerror: ({ message }) => logProgress(message) });
}
