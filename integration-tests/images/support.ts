import sharp from "sharp";
import { afterAll, beforeAll, expect } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { openStudio } from "../support/studio";

export const RED = [255, 0, 0, 255];
export const BLUE = [0, 0, 255, 255];
export const WHITE = [255, 255, 255, 255];

export function createSvg(width, height, content) {
  return Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}">${content}</svg>`);
}

/** A 40 × 80 image whose top half is red and bottom half is blue. */
export const TWO_COLOR_SVG = createSvg(
  40,
  80,
  '<path d="M0 0h40v40H0z" fill="red"/><path d="M0 40h40v40H0z" fill="blue"/>',
);

/** Decodes `bytes` without applying the EXIF orientation or the ICC profile, as some programs do. */
export async function decodePixels(bytes) {
  const image = sharp(bytes, { ignoreIcc: true }).toColourspace("srgb").ensureAlpha();
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  const { width, height } = info;
  const getPixel = (x, y) => [...data.subarray((y * width + x) * 4, (y * width + x + 1) * 4)];
  const getAllPixels = () =>
    Array.from({ length: width * height }, (_, index) => getPixel(index % width, Math.floor(index / width)));
  return { size: [width, height], data, getPixel, getAllPixels };
}

export function expectColor(actual, expected, tolerance = 4) {
  const maxDifference = Math.max(...expected.map((value, channel) => Math.abs(value - actual[channel])));
  expect(maxDifference, `received ${actual}, expected ${expected}`).toBeLessThanOrEqual(tolerance);
}

/** Starts one server that all tests of the calling file share. */
export function createImageFixture() {
  const fixture = {
    /** Uploads `files` and returns an `input-image` node that references them. */
    async createInputNode(...files) {
      const values = await Promise.all(files.map((bytes) => fixture.studio.upload("image", bytes)));
      return ["input-image", { assets: values.map(({ asset }) => asset) }];
    },
    /** Runs the workflow `file` and returns the step of its last node, with the decoded output image. */
    async runToLastNode(file) {
      const { steps } = await fixture.studio.run(file);
      const step = steps.find(({ nodeId }) => nodeId === file.nodes.at(-1).id);
      const { asset } = step.outputs.output ?? {};
      const bytes = asset && (await fixture.studio.get(`/assets/${asset}`));
      const decodedImage = asset && !asset.endsWith(".ico") ? await decodePixels(bytes) : {};
      return { ...step, flags: step.details?.flags ?? [], asset, bytes, ...decodedImage };
    },
    /** Runs `bytes` through `pipelineNodes`, connected in sequence. */
    async runPipeline(bytes, ...pipelineNodes) {
      const nodes = {
        file: await fixture.createInputNode(bytes),
        ...Object.fromEntries(pipelineNodes.map((node, index) => [`n${index}`, node])),
      };
      return fixture.runToLastNode(buildWorkflowFile(nodes, Object.keys(nodes).join(" > ")));
    },
  };
  beforeAll(async () => {
    fixture.studio = await openStudio();
  });
  afterAll(() => fixture.studio.close());
  return fixture;
}
