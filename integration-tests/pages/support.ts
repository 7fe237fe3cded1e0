import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import sharp from "sharp";
import { afterAll } from "vitest";
import { createRenderer } from "../../server/app/renderer";
import { AssetStore } from "../../server/storage/assets/asset-store";
import { resolveWorkspace } from "../../server/storage/workspace";
import { createIsolatedEnv } from "../support/api";

export const NEVER_ABORTED_SIGNAL = new AbortController().signal;
export const [RED, GREEN, BLUE, WHITE] = [
  [255, 0, 0],
  [0, 128, 0],
  [0, 0, 255],
  [255, 255, 255],
];

/** Creates a real renderer that is closed after the test file. */
export function createRendererFixture(env = {}) {
  const directory = mkdtempSync(join(tmpdir(), "burnish-test-"));
  const assets = new AssetStore(resolveWorkspace(directory));
  const renderer = createRenderer(
    { process: { ...createIsolatedEnv(directory), ...env }, file: {}, configDir: directory },
    assets,
  );
  afterAll(async () => {
    await renderer.close();
    rmSync(directory, { recursive: true, force: true });
  });
  return {
    renderer,
    assets,
    capture: (html) => renderer.capture(html, NEVER_ABORTED_SIGNAL),
    getColorAt: (screenshot, x, y) => getPixel(assets.getPath(screenshot.asset), x, y),
  };
}

/** Returns a page that has no findings other than those caused by `body`, `css` or `head`. */
export function createPageHtml(
  body,
  css = "",
  head = '<meta name="viewport" content="width=device-width, initial-scale=1">',
) {
  return `<!doctype html>\n<html lang="en">\n<head>\n<title>Test</title>\n${head}\n<style>body{margin:0;font:16px sans-serif}${css}</style>\n</head>\n<body>${body}</body>\n</html>\n`;
}

export async function getPixel(image, left, top) {
  return [...(await sharp(image).extract({ left, top, width: 1, height: 1 }).removeAlpha().raw().toBuffer())];
}

export function createSwatch(background) {
  return sharp({ create: { width: 8, height: 8, channels: 3, background } })
    .png()
    .toBuffer();
}

export const toDataUri = (png) => `data:image/png;base64,${png.toString("base64")}`;
export const getFindingKinds = ({ findings }) => findings.map(({ kind }) => kind).sort();
