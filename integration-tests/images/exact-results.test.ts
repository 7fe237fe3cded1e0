import { basename } from "node:path";
import { crc32 } from "node:zlib";
import sharp from "sharp";
import { expect, test } from "vitest";
import { buildWorkflowFile } from "../support/build-workflow";
import { createImageFixture, createSvg } from "./support";

const fixture = createImageFixture();
const createImage = (width, height) => sharp({ create: { width, height, channels: 3, background: "teal" } });

function createPngChunk(type, data) {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([encodeUint32(data.length), body, encodeUint32(crc32(body))]);
}

function encodeUint32(...values) {
  return Buffer.from(Uint32Array.from(values).buffer).swap32();
}

test("using only the first frame of an animated PNG is flagged", async () => {
  const staticPng = await createImage(8, 8).png().toBuffer();
  const chunkOffset = staticPng.indexOf("IDAT") - 4;
  const pixelData = staticPng.subarray(chunkOffset + 8, chunkOffset + 8 + staticPng.readUInt32BE(chunkOffset));
  const createFrameControl = (sequence) =>
    createPngChunk("fcTL", Buffer.concat([encodeUint32(sequence, 8, 8, 0, 0, 0x10002), Buffer.alloc(2)]));
  const animatedImage = Buffer.concat([
    staticPng.subarray(0, chunkOffset),
    createPngChunk("acTL", encodeUint32(2, 0)),
    createFrameControl(0),
    createPngChunk("IDAT", pixelData),
    createFrameControl(1),
    createPngChunk("fdAT", Buffer.concat([encodeUint32(2), pixelData])),
    staticPng.subarray(-12),
  ]);
  expect((await fixture.runPipeline(animatedImage, "invert")).flags).toEqual([expect.stringContaining("2 frames")]);
  expect((await fixture.runPipeline(staticPng, "invert")).flags).toEqual([]);
});

test("drawing an animated SVG as pixels is flagged", async () => {
  const animatedImage = createSvg(
    9,
    9,
    '<rect width="9" height="9"><animate attributeName="x" to="9" dur="1s"/></rect>',
  );
  expect((await fixture.runPipeline(animatedImage, "convert")).flags).toEqual([expect.stringContaining("first frame")]);
});

test("a line that wraps at a soft hyphen ends in a hyphen, and no other line does", async () => {
  const renderText = async (text, width) =>
    (await fixture.runToLastNode(buildWorkflowFile({ words: ["typeset", { text, size: 40, width }] }))).asset;
  expect(await renderText("Wunder\u00adkammer", 220)).toBe(await renderText("Wunder-\nkammer", 220));
  expect(await renderText("Wunder\u00adkammer", 900)).not.toBe(await renderText("Wunder-kammer", 900));
});

test.each([
  [1000, 1000, ["crop", { aspect: "16:9" }], { width: 1920 }, [1920, 1080]],
  [500, 700, ["crop", { aspect: "16:9" }], { width: 1920, height: 1080, fit: "inside" }, [1920, 1080]],
  [130, 130, ["crop", { aspect: "16:9" }], { height: 1080 }, [1920, 1080]],
  [301, 301, ["pad", { amount: 0, aspect: "4:5" }], { width: 1080 }, [1080, 1350]],
  [500, 290, ["crop", {}], { width: 1000 }, [1000, 580]],
])("%i × %i after %j and Resize %j has the exact aspect ratio", async (width, height, aspectNode, size, expected) => {
  const png = await createImage(width, height).png().toBuffer();
  expect((await fixture.runPipeline(png, aspectNode, ["resize", size])).size).toEqual(expected);
});

test.each([
  ["{{input.name}}-web", "IMG_2-web.jpg"],
  ["web {{input.name}} (small)", "web IMG_2 (small).jpg"],
  ["about.html5-v1.2", "about.html5-v1.2.jpg"],
])("the file name %s drops only an old extension", async (name, expected) => {
  const { asset } = await fixture.studio.upload("IMG_2.JPG", await createImage(8, 8).jpeg().toBuffer());
  const nodes = { photo: ["input-image", { assets: [{ asset, name: "IMG_2.JPG" }] }], out: ["save", { name }] };
  const { details } = await fixture.runToLastNode(buildWorkflowFile(nodes, "photo > out"));
  expect(basename(details.files[0].path)).toBe(expected);
});
