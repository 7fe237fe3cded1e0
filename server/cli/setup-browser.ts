import { toErrorInfo } from "../../src/core/errors";
import { ensureBrowser } from "../render/browser/install-browser";
import { readEnvironment } from "../storage/environment";
import { resolveWorkspace } from "../storage/workspace";

try {
  ensureBrowser(readEnvironment(resolveWorkspace("."), process.env), console.error);
} catch (error) {
  console.error(toErrorInfo(error).message);
  process.exitCode = 1;
}
