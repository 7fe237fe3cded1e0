import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import PQueue from "p-queue";
import sharp from "sharp";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { spawnStudio } from "../integration-tests/support/process";
import { MAX_LATENCY_MS, measureLatency } from "./latency-monitor";
import { getMedian, measureTime, reportResult } from "./measure";

const STEPS = {
  resize: { width: 1024 },
  blur: { sigma: 2 },
  adjust: { brightness: 1.1, saturation: 1.2, hue: 10 },
  convert: { format: "webp", quality: 90 },
};
/** The thumbnail width at which a node shows the items of a list. */
const THUMBNAIL_WIDTH = 256;
const BROWSER_CONNECTION_COUNT = 6;
const ROUND_COUNT = 5;

const rootDirectory = mkdtempSync(join(tmpdir(), "burnish-bench-"));
sharp.cache(false);

/** Returns a random image that compresses like a photo: smooth color patches with fine noise. */
async function createPhoto(width, height) {
  const raw = { width: Math.ceil(width / 48), height: Math.ceil(height / 48), channels: 3 };
  const pixels = await sharp(randomBytes(raw.width * raw.height * 3), { raw })
    .resize(width, height)
    .raw()
    .toBuffer();
  const noise = randomBytes(100_003);
  for (let index = 0; index < pixels.length; index++) pixels[index] ^= noise[index % noise.length] & 7;
  return sharp(pixels, { raw: { width, height, channels: 3 } });
}

function runFusedPipeline(path) {
  return sharp(path)
    .resize(STEPS.resize)
    .blur(STEPS.blur.sigma)
    .modulate(STEPS.adjust)
    .webp({ quality: STEPS.convert.quality })
    .toBuffer();
}

/** Runs `STEPS` on `paths` in a new server and workspace, so that no result or thumbnail is cached. */
async function measureStudioPipeline(paths) {
  const studio = await spawnStudio(mkdtempSync(join(rootDirectory, "studio-")));
  try {
    const assets = [];
    for (const path of paths) assets.push((await studio.upload("photo", readFileSync(path))).asset);
    const steps = Object.fromEntries(Object.entries(STEPS).map(([type, data]) => [type, [type, data]]));
    const nodes = { photos: ["input-image", { assets }], ...(assets.length > 1 && { fan: "fanout" }), ...steps };
    const { id } = await studio.post("/workflows", buildWorkflowFile(nodes, Object.keys(nodes).join(" > ")));

    async function runAndPreview() {
      const run = await studio.post(`/workflows/${id}/runs?wait=true`);
      const executedSteps = run.steps.filter(
        ({ nodeId, status, cached }) => nodeId in STEPS && status === "done" && !cached,
      );
      if (executedSteps.length !== paths.length * 4)
        throw new Error(`${executedSteps.length} steps were executed; expected ${paths.length * 4}.`);
      await new PQueue({ concurrency: BROWSER_CONNECTION_COUNT }).addAll(
        executedSteps.map(
          ({ outputs }) =>
            () =>
              studio.get(`/assets/${outputs.output.asset}/thumbnail?width=${THUMBNAIL_WIDTH}`),
        ),
      );
    }
    const { durationMs: elapsedMs, maxLatencyMs } = await measureLatency(studio, runAndPreview, 100);
    return { elapsedMs, maxLatencyMs, peakMemory: getPeakMemory(studio.pid) };
  } finally {
    await studio.close();
    // Delete the files now, so that the kernel does not flush them to disk during the next round.
    rmSync(studio.dir, { recursive: true });
  }
}

/** Returns the peak resident MiB of `pid`, or undefined on platforms other than Linux. */
function getPeakMemory(pid) {
  if (process.platform !== "linux") return undefined;
  return /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] / 1024;
}

async function comparePipelines(name, paths, limit) {
  const samples = [];
  for (let round = 0; round < ROUND_COUNT; round++) {
    samples.push({
      baseline: await measureTime(() => Promise.all(paths.map(runFusedPipeline))),
      ...(await measureStudioPipeline(paths)),
    });
  }
  const getSamples = (key) => samples.map((sample) => sample[key]);
  reportResult({
    name: `${name}, against one fused sharp call each`,
    value: getMedian(getSamples("elapsedMs")),
    baseline: getMedian(getSamples("baseline")),
    limit,
  });
  if (samples[0].peakMemory)
    reportResult({
      name: "The server's peak memory",
      value: Math.max(...getSamples("peakMemory")),
      unit: "MiB",
      limit: 450,
    });
  reportResult({
    name: "Its slowest response to another request",
    value: Math.max(...getSamples("maxLatencyMs")),
    limit: MAX_LATENCY_MS,
  });
}

try {
  const pngPaths = Array.from({ length: 16 }, (_, index) => join(rootDirectory, `${index}.png`));
  await Promise.all(
    pngPaths.map(async (path) => writeFileSync(path, await (await createPhoto(2048, 2048)).png().toBuffer())),
  );
  await comparePipelines(
    "16 PNGs of 2048 px through resize, blur, adjust and WebP, with a preview of each step",
    pngPaths,
    1.4,
  );

  const largePhotoPath = join(rootDirectory, "large.jpg");
  await (await createPhoto(8660, 5774)).jpeg({ quality: 92 }).toFile(largePhotoPath);
  await comparePipelines("A 50-megapixel JPEG through the same", [largePhotoPath], undefined);
} finally {
  rmSync(rootDirectory, { recursive: true, force: true });
}
