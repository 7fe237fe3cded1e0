import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { runDoctorCommand } from "../../server/cli/doctor";
import { requireBrowser } from "../../server/render/browser/find-browser";
import { createIsolatedEnv } from "../support/api";
import { openPage } from "../support/browser";
import { createTempDirectory, startStudio } from "../support/studio";
import { createPageHtml, NEVER_ABORTED_SIGNAL } from "./support";

/**
 * Mocks a non-root user id, and returns a browser launcher that logs whether each launch requested the sandbox. A
 * sandboxed launch fails with `launchError`, if given. The real browser always runs without its sandbox here, because
 * the tests may run as root or in a container.
 */
function createLauncher(launchError = undefined) {
  vi.spyOn(process, "getuid").mockReturnValue(1000);
  const directory = createTempDirectory();
  const [path, logPath] = [join(directory, "browser"), join(directory, "launches")];
  const script = `#!/bin/sh
case " $* " in
  *" --no-sandbox "*) echo unsandboxed >> "${logPath}" ;;
  *) echo sandboxed >> "${logPath}"; ${launchError ? `echo "${launchError}" >&2; exit 1` : ""} ;;
esac
exec "${requireBrowser({ process: process.env, file: {} })}" --no-sandbox "$@"
`;
  writeFileSync(path, script);
  chmodSync(path, 0o755);
  return { env: { BURNISH_BROWSER: path }, readLaunches: () => readFileSync(logPath, "utf8").trim().split("\n") };
}

const SANDBOX_ERROR_MESSAGE = "[FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox!";
const renderPage = (studio) =>
  studio.services.renderer.renderImage(createPageHtml("<p>Text</p>"), { scale: 1 }, NEVER_ABORTED_SIGNAL);

describe.skipIf(process.platform === "win32")("for a user other than root", () => {
  test("Chromium is launched with its sandbox", async () => {
    const { env, readLaunches } = createLauncher();
    const studio = await startStudio(env);
    await renderPage(studio);
    expect(readLaunches()).toEqual(["sandboxed"]);
    expect(await studio.get("/browser")).toEqual({ sandboxWarning: null });
  });

  test("where the system refuses the sandbox, pages render without it and the studio shows a warning", async () => {
    const { env, readLaunches } = createLauncher(SANDBOX_ERROR_MESSAGE);
    const studio = await startStudio(env);
    const studioPage = await openPage(studio.url);
    await renderPage(studio);
    expect(readLaunches()).toEqual(["sandboxed", "unsandboxed"]);
    await studioPage.getByRole("region", { name: "Messages" }).getByText("without Chromium’s sandbox").waitFor();
    // A focused toast never times out, so only opening Settings can remove it.
    await studioPage.getByRole("button", { name: "Details" }).focus();
    await studioPage
      .getByRole("button", { name: /^(Settings|Connect a model)$/ })
      .first()
      .dispatchEvent("click");
    await studioPage.getByRole("button", { name: "Details" }).waitFor({ state: "detached" });
    await studioPage.getByRole("dialog", { name: "Settings" }).getByText("this system does not permit it").waitFor();
  });

  test("doctor reports a refused sandbox", async () => {
    const directory = createTempDirectory();
    const env = { ...createIsolatedEnv(directory), ...createLauncher(SANDBOX_ERROR_MESSAGE).env };
    vi.spyOn(process, "env", "get").mockReturnValue(env);
    const logSpy = vi.spyOn(console, "log").mockImplementation(() => {});
    await runDoctorCommand({ dir: directory });
    expect(logSpy.mock.calls.join("\n")).toMatch(/Sandbox +Pages are rendered without Chromium’s sandbox/);
  });

  test("a missing system library is named", async () => {
    const { env } = createLauncher("chrome: error while loading shared libraries: libnss3.so: cannot open it");
    await expect(renderPage(await startStudio(env))).rejects.toThrow("shared libraries: libnss3.so");
  });

  test("another launch error does not turn the sandbox off", async () => {
    const { env, readLaunches } = createLauncher("Out of memory");
    await expect(renderPage(await startStudio(env))).rejects.toMatchObject({ code: "no-browser" });
    expect(readLaunches()).not.toContain("unsandboxed");
  });
});
