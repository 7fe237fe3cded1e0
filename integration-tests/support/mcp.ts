import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createIsolatedEnv } from "./api";

const CLI_PATH = fileURLToPath(new URL("../../dist/server/burnish.js", import.meta.url));

/** Starts `burnish mcp` in `cwd` for the workspace `dir`, and connects the official client to it. */
export async function connectAgent({
  cwd,
  dir,
  env = {},
  bin = CLI_PATH,
  args = [bin, "mcp", "--dir", dir],
  clientOptions = {},
}) {
  const client = new Client({ name: "claude-code", version: "1.0.0" }, clientOptions);
  /** Includes each line on standard output that is not a protocol message. */
  const protocolErrors = [];
  client.onerror = (error) => protocolErrors.push(error);
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...createIsolatedEnv(dir), ...env } }),
  );

  async function callTool(name, input = {}, options = undefined) {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, options);
    return { isError, text: content[0].text, images: content.slice(1) };
  }

  /** Returns the text of the result. Throws unless its `isError` equals `expectsError`. */
  async function getText(expectsError, name, input, options) {
    const { isError, text } = await callTool(name, input, options);
    if (isError !== expectsError) throw new Error(`${name} has isError ${isError}: ${text}`);
    return text;
  }

  const call = (name, input = {}, options = undefined) => getText(false, name, input, options);
  return {
    client,
    protocolErrors,
    callTool,
    call,
    getError: (name, input = {}) => getText(true, name, input, undefined),
    async importPage(source, input = {}) {
      const text = await call("import_page", { source, ...input });
      return { text, chainId: /chainId: (\S+)/.exec(text)[1], url: /Studio: (\S+)/.exec(text)[1] };
    },
    close: () => client.close(),
  };
}
