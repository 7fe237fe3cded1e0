import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { requireBrowser } from "../../server/render/browser/find-browser";
import { Tab } from "../../server/render/browser/tab";
import { AssetStore } from "../../server/storage/assets/asset-store";
import { LIMITS } from "../../src/core/limits";
import { createPageHtml, createRendererFixture } from "./support";

const VALID_PAGE_HTML = createPageHtml("<h1>Fine</h1>");
const INFINITE_LOOP_HTML = createPageHtml("<script>for (;;);</script>");

/** Creates a renderer whose browser is launched by a script that records its process id. */
function createSignalableFixture() {
  const fixture = createScriptedFixture('echo $$ > "$DIRECTORY/pid"\nexec "$BROWSER" "$@"');
  const getProcessId = () => Number(readFileSync(join(fixture.directory, "pid"), "utf8"));
  // Signals the process group, because the executable may be a script that runs the browser as a child.
  function sendSignal(signalName) {
    const processGroupId = -getProcessId();
    process.kill(processGroupId, signalName);
    return processGroupId;
  }
  return { ...fixture, getProcessId, sendSignal };
}

function killIfRunning(processGroupId) {
  try {
    process.kill(processGroupId, "SIGKILL");
  } catch {}
}

const fixture = createRendererFixture();

test("an infinite loop is terminated on abort or timeout, and the next render works", async () => {
  const expectedCapture = await fixture.capture(VALID_PAGE_HTML);
  const abortedCapture = fixture.renderer.capture(INFINITE_LOOP_HTML, AbortSignal.timeout(300));
  await expect(abortedCapture).rejects.toMatchObject({ name: "TimeoutError" });

  // With the default timeout, the loop would occupy every core while other tests run.
  const timeoutSpy = vi.spyOn(LIMITS, "renderMs", "get").mockReturnValue(1_000);
  const timedOutCapture = fixture.capture(INFINITE_LOOP_HTML).finally(() => timeoutSpy.mockRestore());
  await expect(timedOutCapture).rejects.toMatchObject({
    code: "limit",
    message: expect.stringContaining("more than 1 s"),
  });
  expect(await fixture.capture(VALID_PAGE_HTML)).toEqual(expectedCapture);
});

test("a storage error is not reported as a page error", async () => {
  const putSpy = vi.spyOn(AssetStore.prototype, "put");
  putSpy.mockRejectedValue(Object.assign(new Error("Full"), { code: "ENOSPC", syscall: "write" }));
  const failedCapture = fixture.capture(VALID_PAGE_HTML).finally(() => putSpy.mockRestore());
  await expect(failedCapture).rejects.toMatchObject({ code: "ENOSPC" });
});

test("a browser that responds but fails every screenshot is replaced and closed", async () => {
  const expectedCapture = await fixture.capture(VALID_PAGE_HTML);
  const { takeScreenshot } = Tab.prototype;
  let brokenBrowser = null;
  vi.spyOn(Tab.prototype, "takeScreenshot").mockImplementation(async function (...args) {
    brokenBrowser ??= this.page.context().browser();
    if (this.page.context().browser() === brokenBrowser) throw new Error("Unable to capture screenshot");
    return takeScreenshot.apply(this, args);
  });
  expect(await fixture.capture(VALID_PAGE_HTML)).toEqual(expectedCapture);
  await expect.poll(() => brokenBrowser.isConnected()).toBe(false);
});

describe.concurrent("the next render works", () => {
  const killFixture = createSignalableFixture();
  const hangFixture = createSignalableFixture();

  test.skipIf(process.platform === "win32")(
    "after the browser is killed, and so does the render in progress",
    async () => {
      const expectedCapture = await killFixture.capture(VALID_PAGE_HTML);
      const pendingCapture = killFixture.capture(VALID_PAGE_HTML);
      await new Promise(setImmediate);
      const processGroupId = killFixture.sendSignal("SIGKILL");
      expect(await pendingCapture).toEqual(expectedCapture);
      expect(killFixture.getProcessId()).not.toBe(-processGroupId);
    },
  );

  test.skipIf(process.platform === "win32")("after the browser hangs", async () => {
    const expectedCapture = await hangFixture.capture(VALID_PAGE_HTML);
    const processGroupId = hangFixture.sendSignal("SIGSTOP");
    expect(await hangFixture.capture(VALID_PAGE_HTML).finally(() => killIfRunning(processGroupId))).toEqual(
      expectedCapture,
    );
    expect(hangFixture.getProcessId()).not.toBe(-processGroupId);
  });
});

const invalidBrowserFixture = createRendererFixture({ BURNISH_BROWSER: process.execPath });
const invalidNetworkFixture = createRendererFixture({ BURNISH_PAGE_NETWORK: "of" });

test("a launch error names the browser's path", async () => {
  await expect(invalidBrowserFixture.capture(VALID_PAGE_HTML)).rejects.toMatchObject({
    code: "no-browser",
    message: expect.stringContaining(process.execPath),
  });
});

test("an invalid BURNISH_PAGE_NETWORK is rejected instead of using the default", async () => {
  await expect(invalidNetworkFixture.capture(VALID_PAGE_HTML)).rejects.toThrow("Set it to “public” or “off”");
});

/** Creates a renderer whose browser is the shell script `body`, in which `$BROWSER` is the real browser. */
function createScriptedFixture(body) {
  const directory = mkdtempSync(join(tmpdir(), "burnish-test-"));
  afterAll(() => rmSync(directory, { recursive: true }));
  const launcherPath = join(directory, "browser");
  const browserPath = requireBrowser({ process: process.env, file: {} });
  writeFileSync(launcherPath, `#!/bin/sh\nDIRECTORY="${directory}"\nBROWSER="${browserPath}"\n${body}\n`, {
    mode: 0o755,
  });
  return { ...createRendererFixture({ BURNISH_BROWSER: launcherPath }), directory };
}

describe.skipIf(process.platform === "win32")("the error names the cause", () => {
  const missingLibraryFixture = createScriptedFixture(
    'echo "error while loading shared libraries: libnss3.so: cannot open shared object file" >&2; exit 127',
  );
  const managedFixture = createScriptedFixture('exec "$BROWSER" "$@" --proxy-server=direct://');

  test("if a system library is missing", async () => {
    await expect(missingLibraryFixture.capture(VALID_PAGE_HTML)).rejects.toThrow("libnss3.so");
  });

  test("if the browser ignores its proxy setting", async () => {
    await expect(managedFixture.capture(VALID_PAGE_HTML)).rejects.toThrow("company policy");
  });
});
