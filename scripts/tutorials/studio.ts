import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, type Locator, type Page } from "playwright";
import sharp from "sharp";
import { requireBrowser } from "../../server/render/browser/find-browser";

const VIEWPORT = { width: 1440, height: 860 };
/** Audits of the sample site can take this long on a busy machine. */
const ACTION_TIMEOUT_MS = 60_000;
/** Provider and Burnish variables, which would replace the keyless defaults that the tutorials describe. */
const EXCLUDED_VARIABLE_PATTERN = /_KEY$|_BASE_URL$|^VIBES_|^BURNISH_(?!BROWSER$)/;

/** Runs `followTutorial` on the home screen of the built studio, in an empty workspace with no API key. */
export async function runInStudio(followTutorial: (page: Page) => Promise<void>): Promise<void> {
  const workspace = mkdtempSync(join(tmpdir(), "burnish-tutorial-"));
  const inheritedEntries = Object.entries(process.env).filter(([name]) => !EXCLUDED_VARIABLE_PATTERN.test(name));
  const browser = await chromium.launch({
    executablePath: requireBrowser({ process: process.env, file: {}, configDir: workspace }),
  });
  const server = spawn(process.execPath, ["dist/server/burnish.js", "--dir", workspace, "--port", "0", "--no-open"], {
    env: { ...Object.fromEntries(inheritedEntries), XDG_CONFIG_HOME: workspace, BURNISH_PAGE_NETWORK: "off" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exitPromise = once(server, "exit");
  try {
    const [url] = await once(server.stdout, "data", { signal: AbortSignal.timeout(ACTION_TIMEOUT_MS) });
    const page = await browser.newPage({ viewport: VIEWPORT, colorScheme: "dark", reducedMotion: "reduce" });
    page.setDefaultTimeout(ACTION_TIMEOUT_MS);
    await page.goto(String(url).trim());
    await followTutorial(page).catch(async (error) => {
      await page.screenshot({ path: "artifacts/tutorial-failure.png" });
      throw new Error("A tutorial step failed. artifacts/tutorial-failure.png shows the studio.", { cause: error });
    });
  } finally {
    await browser.close();
    server.kill();
    await exitPromise;
    rmSync(workspace, { recursive: true, force: true });
  }
}

/** Writes `docs/images/<name>.webp`, once the images have loaded and two successive screenshots are equal. */
export async function saveScreenshot(page: Page, name: string): Promise<void> {
  // A notification would cover the part of the studio that the tutorial describes.
  await getButton(page, "Dismiss message").evaluateAll((buttons: HTMLElement[]) => {
    for (const button of buttons) button.click();
  });
  await page.mouse.move(0, 0);
  await page.waitForFunction(() => [...document.images].every((image) => image.complete || image.loading === "lazy"));
  let png = await page.screenshot({ animations: "disabled" });
  for (let previousPng: Buffer | undefined; !previousPng?.equals(png); ) {
    previousPng = png;
    await page.waitForTimeout(400);
    png = await page.screenshot({ animations: "disabled" });
  }
  await sharp(png).webp({ quality: 88, smartSubsample: true }).toFile(`docs/images/${name}.webp`);
}

export function getButton(container: Page | Locator, name: string | RegExp): Locator {
  return container.getByRole("button", { name, exact: true });
}

/** Clicks `control`, and returns the path of the file that it downloads. */
export async function downloadFile(control: Locator): Promise<string> {
  const [download] = await Promise.all([control.page().waitForEvent("download"), control.click()]);
  return download.path();
}
