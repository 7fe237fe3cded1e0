import type { Size } from "./geometry";

const RIFF_HEADER_BYTES = 12;
const VP8X_CHUNK_BYTES = 18;
const ANIMATION_FLAG = 0x02;
const ALPHA_FLAG = 0x10;
const NO_BLEND_FLAG = 0x02;

function toUint24s(...values: number[]): Buffer {
  return Buffer.from(values.flatMap((value) => [value & 255, (value >> 8) & 255, value >> 16]));
}

/** The total length of `parts` is always even, so the chunk needs no padding. */
function createChunk(type: string, ...parts: Buffer[]): Buffer {
  const chunk = Buffer.concat([Buffer.from(type), Buffer.alloc(4), ...parts]);
  chunk.writeUInt32LE(chunk.length - 8, 4);
  return chunk;
}

/**
 * Joins still WebP files of one size into an animation that loops forever. libwebp's animation encoder stores only the
 * pixels that change, so the compression artifacts of a moving edge stay behind as streaks. Whole frames have none.
 */
export function joinWebpFrames(frames: { webp: Buffer; delayMs: number }[], { width, height }: Size): Buffer {
  // A still with an alpha channel starts with a VP8X chunk, which a frame must not have.
  const hasAlpha = (webp: Buffer): boolean => webp.toString("latin1", RIFF_HEADER_BYTES, 16) === "VP8X";
  const flags = ANIMATION_FLAG | (frames.some(({ webp }) => hasAlpha(webp)) ? ALPHA_FLAG : 0);
  return createChunk(
    "RIFF",
    Buffer.from("WEBP"),
    createChunk("VP8X", Buffer.from([flags]), toUint24s(0, width - 1, height - 1)),
    createChunk("ANIM", Buffer.alloc(6)),
    ...frames.map(({ webp, delayMs }) =>
      createChunk(
        "ANMF",
        toUint24s(0, 0, width - 1, height - 1, delayMs),
        Buffer.from([NO_BLEND_FLAG]),
        webp.subarray(RIFF_HEADER_BYTES + (hasAlpha(webp) ? VP8X_CHUNK_BYTES : 0)),
      ),
    ),
  );
}
