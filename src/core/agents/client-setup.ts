import type { AgentLaunch } from "../api/endpoints/agents";

export const AGENT_CLIENTS = {
  claudeCode: "Claude Code",
  claudeDesktop: "Claude Desktop",
  cursor: "Cursor",
  vsCode: "VS Code",
  codex: "Codex",
};
export type AgentClient = keyof typeof AGENT_CLIENTS;

interface ClientSetup {
  /** Where `text` goes. */
  instruction: string;
  text: string;
}

/** Cursor and VS Code replace this with the directory of the open project. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: The editor interpolates it.
const EDITOR_ROOT = "${workspaceFolder}";

/** On Windows the line is for PowerShell, which treats typographic single quotes as quotes too. */
export function quoteArgument(argument: string, isWindows: boolean): string {
  if (/^[\w./:=-]+$/.test(argument)) return argument;
  return `'${isWindows ? argument.replace(/['‘’‚‛]/g, "$&$&") : argument.replaceAll("'", "'\\''")}'`;
}

/** Returns what to paste into `client`. Only Claude Desktop, which has no project directory, uses `root`. */
export function getClientSetup(client: AgentClient, launch: AgentLaunch, root = launch.defaultRoot): ClientSetup {
  const { command, args, isWindows } = launch;
  const terminal = isWindows ? "PowerShell" : "a terminal";
  // PowerShell removes a bare `--` from the arguments of a script, which is how npm installs these commands.
  const commandLine = [isWindows ? "'--'" : "--", ...[command, ...args].map((text) => quoteArgument(text, isWindows))];
  const formatConfig = (key: string, rootDirectory: string, fields = {}): string =>
    JSON.stringify({ [key]: { burnish: { ...fields, command, args: [...args, "--root", rootDirectory] } } }, null, 2);
  const setups: Record<AgentClient, ClientSetup> = {
    claudeCode: {
      instruction: `Run this once in ${terminal}. Then start Claude Code in your site’s folder.`,
      text: `claude mcp add --scope user burnish ${commandLine.join(" ")}`,
    },
    claudeDesktop: {
      instruction: "In Claude’s Settings, choose Developer and Edit Config. Add this to the file, and restart Claude.",
      text: formatConfig("mcpServers", root),
    },
    cursor: {
      instruction: "Add this to .cursor/mcp.json in your site’s folder.",
      text: formatConfig("mcpServers", EDITOR_ROOT),
    },
    vsCode: {
      instruction: "Add this to .vscode/mcp.json in your site’s folder.",
      text: formatConfig("servers", EDITOR_ROOT, { type: "stdio" }),
    },
    codex: {
      instruction: `Run this once in ${terminal}. Then start Codex in your site’s folder.`,
      text: `codex mcp add burnish ${commandLine.join(" ")}`,
    },
  };
  return setups[client];
}
