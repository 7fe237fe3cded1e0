import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { getClientSetup, quoteArgument } from "./client-setup";

const launch = {
  command: "/opt/my node/node",
  args: ["/a/burnish.js", "mcp", "--dir", `/home/it's "$HOME" \`x\` \\ é; *`],
  isWindows: false,
  defaultRoot: "/a/projects",
};

test.skipIf(process.platform === "win32").each(["claudeCode", "codex"])(
  "a shell reads the line for %s as the same arguments",
  (client) => {
    const output = execFileSync("sh", ["-c", `printf '%s\\n' ${getClientSetup(client, launch).text}`], {
      encoding: "utf8",
    });
    expect(output.trimEnd().split("\n").slice(-6)).toEqual(["--", launch.command, ...launch.args]);
  },
);

test("a path for PowerShell has its quotes doubled", () => {
  expect(quoteArgument("C:\\Program Files\\it's $a’s", true)).toBe("'C:\\Program Files\\it''s $a’’s'");
});

test("the JSON for Claude Desktop has the arguments and a root", () => {
  expect(JSON.parse(getClientSetup("claudeDesktop", launch, "C:\\Sites").text).mcpServers.burnish).toEqual({
    command: launch.command,
    args: [...launch.args, "--root", "C:\\Sites"],
  });
});
