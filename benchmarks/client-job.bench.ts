import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { zipSync } from "fflate";
import { launchBrowser } from "./browser";
import { withFixture } from "./fixture";
import { createSiteFiles } from "./generated-site";
import { measureMedianTime, measureTime, reportResult } from "./measure";

/** The viewports and pixel densities of a review file's screenshots. */
const DEVICES = [
  { viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 },
  { viewport: { width: 390, height: 844 }, deviceScaleFactor: 2, isMobile: true },
];

function createTokenFile(colorCount) {
  const createEntries = (createToken) =>
    Object.fromEntries(Array.from({ length: colorCount / 2 }, (_, index) => [`shade-${index}`, createToken(index)]));
  const palette = createEntries((index) => ({ $value: `#${(0x102030 + index * 9_973).toString(16)}` }));
  const roles = createEntries((index) => ({ $value: `{color.palette.shade-${index}}` }));
  return Buffer.from(JSON.stringify({ color: { $type: "color", palette, roles } }));
}

/** Takes the screenshots of a review file with Playwright alone, as JPEG files, in a browser that is already running. */
async function measureBareScreenshots(versions) {
  const directory = mkdtempSync(join(tmpdir(), "burnish-bench-"));
  const urls = versions.flatMap((files, index) =>
    Object.entries(files).flatMap(([path, bytes]) => {
      const filePath = join(directory, String(index), path);
      mkdirSync(dirname(filePath), { recursive: true });
      writeFileSync(filePath, bytes);
      return path.endsWith(".html") ? pathToFileURL(filePath).href : [];
    }),
  );
  const browser = await launchBrowser();
  async function takeScreenshots(device) {
    const page = await browser.newPage(device);
    for (const url of urls) {
      await page.goto(url);
      await page.screenshot({ fullPage: true, type: "jpeg" });
    }
  }
  try {
    return await measureTime(() => Promise.all(DEVICES.map(takeScreenshots)));
  } finally {
    await browser.close();
    rmSync(directory, { recursive: true });
  }
}

await withFixture(async ({ studio }) => {
  const kits = [];
  for (const colorCount of [20, 2_000]) {
    const file = createTokenFile(colorCount);
    const readKit = async () => (await studio.post("/brand-kits/read", file)).kit;
    const kit = await readKit();
    if (kit.colors.length !== colorCount) throw new Error(`The kit has ${kit.colors.length} of ${colorCount} colours.`);
    kits.push(await studio.post("/brand-kits", kit));
    reportResult({
      name: `Reading a token file of ${colorCount} colours, against saving its kit`,
      value: await measureMedianTime(readKit),
      baseline: await measureMedianTime(() => studio.post("/brand-kits", kit)),
    });
  }

  const files = await createSiteFiles({ hasEffects: false });
  const { asset } = await studio.upload("site.zip", zipSync(files));
  const auditPage = (body) => studio.post(`/assets/${asset}/audit?wait=true`, body);
  const auditTime = await measureTime(() => auditPage({}));
  for (const { id, kit } of kits)
    reportResult({
      name: `The ${kit === kits[0].kit ? "first" : "next"} off-brand check of a page, with ${kit.colors.length} colours, against its audit`,
      value: await measureTime(() => auditPage({ brand: id })),
      baseline: auditTime,
      limit: 0.1,
    });
  reportResult({
    name: "A kit from a site, with its font files, against that site's theme",
    value: await measureMedianTime(() => studio.get(`/assets/${asset}/brand-kit`)),
    baseline: await measureMedianTime(() => studio.get(`/assets/${asset}/theme`)),
  });

  const { chain_id: chainId } = await studio.post("/chains?wait=true", {
    page: asset,
    settings: { code_model: "builtin:fix", vision_model: "builtin:audit" },
  });
  const editedFiles = { "css/main.css": `${files["css/main.css"]}\nbody { letter-spacing: 0.01em; }\n` };
  const card = await studio.post(`/chains/${chainId}/edit?wait=true`, { files: editedFiles });
  await studio.get(`/iterations/${card.id}/pages?wait=true`);
  const getReviewFile = () => studio.get(`/chains/${chainId}/review-file`);
  const coldTime = await measureTime(getReviewFile);
  reportResult({
    name: "A review file of 4 changed pages, against its 16 screenshots in bare Playwright",
    value: coldTime,
    baseline: await measureBareScreenshots([files, { ...files, ...editedFiles }]),
  });
  reportResult({
    name: "The same review file again, against the first",
    value: await measureMedianTime(getReviewFile),
    baseline: coldTime,
    limit: 0.05,
  });
});
