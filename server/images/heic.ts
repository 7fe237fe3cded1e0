import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { crc32, deflateSync } from "node:zlib";
import { sharp } from "../storage/assets/sharp";
import { type Pixels, pixelsToSharp } from "./pixels";

/** The WebAssembly decoder blocks for seconds and never releases its memory, so it runs in a temporary worker. */
const DECODE_WORKER_SOURCE = `
  const { parentPort, workerData: { decoder, buffer } } = require("node:worker_threads");
  console.log = () => {};
  require(decoder)({ buffer }).then((pixels) => parentPort.postMessage(pixels, [pixels.data.buffer]));`;

/** sharp reads HEIC metadata but cannot decode the pixels, because it omits the patented HEVC codec. */
export async function heicToPng(buffer: Buffer): Promise<Buffer> {
  const decoder = createRequire(import.meta.url).resolve("heic-decode");
  const worker = new Worker(DECODE_WORKER_SOURCE, { eval: true, execArgv: [], workerData: { decoder, buffer } });
  const [pixels] = (await once(worker, "message").finally(() => worker.terminate())) as [Pixels];
  const { icc, hasAlpha } = await sharp(buffer).metadata();
  const image = hasAlpha ? pixelsToSharp(pixels) : pixelsToSharp(pixels).removeAlpha();
  const png = await image.png({ compressionLevel: 1 }).toBuffer();
  return icc ? insertIccProfile(png, icc) : png;
}

/** Adds an `iCCP` chunk to `png`. Phones use Display P3, and sharp can convert to a profile but cannot assign one. */
function insertIccProfile(png: Buffer, icc: Buffer): Buffer {
  const headerEndOffset = 33;
  const body = Buffer.concat([Buffer.from("iCCPicc\0\0"), deflateSync(icc)]);
  const chunk = Buffer.alloc(body.length + 8);
  chunk.writeUInt32BE(body.length - 4);
  body.copy(chunk, 4);
  chunk.writeUInt32BE(crc32(body), body.length + 4);
  return Buffer.concat([png.subarray(0, headerEndOffset), chunk, png.subarray(headerEndOffset)]);
}
