import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";

/** `rename-file.ts` reads `process.platform` and `fs.renameSync` when it loads, so they are replaced in a new process. */
const SCRIPT = `
  import fs from "node:fs";
  let errorCodes = [];
  fs.renameSync = () => {
    if (errorCodes.length > 0) throw Object.assign(new Error("Failed"), { code: errorCodes.shift() });
  };
  Object.defineProperty(process, "platform", { value: "win32" });
  const { renameFile } = await import(${JSON.stringify(new URL("./rename-file.ts", import.meta.url).href)});
  for (errorCodes of [["EPERM", "EBUSY", "EACCES"], ["ENOSPC"]]) {
    try {
      renameFile("from", "to");
      console.log("renamed");
    } catch ({ code }) {
      console.log(code);
    }
  }
`;

test("on Windows, a rename is repeated while the file is locked, and not after another error", () => {
  const output = execFileSync(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", SCRIPT]);
  expect(String(output).trim().split(/\s+/)).toEqual(["renamed", "ENOSPC"]);
});
