import { closeSync, fstatSync, openSync, readSync, truncateSync } from "node:fs";
import type { Size } from "./geometry";

/** A libvips `.v` file has a header of this size in native byte order, then raw pixels, then metadata. */
const HEADER_BYTES = 64;
const BAND_FORMAT_UCHAR = 0;

export interface RasterHeader extends Size {
  hasAlpha: boolean;
  /** The file offset at which the pixel data ends. */
  dataEndOffset: number;
}

/** Returns undefined if the file is truncated or not 8-bit. Reading this with sharp costs as much as a thumbnail. */
export function readRasterHeader(path: string): RasterHeader | undefined {
  const fileDescriptor = openSync(path, "r");
  try {
    const header = new Int32Array(HEADER_BYTES / 4);
    readSync(fileDescriptor, header);
    const [, width = 0, height = 0, channels = 0, , format] = header;
    const dataEndOffset = HEADER_BYTES + width * height * channels;
    const isValid =
      dataEndOffset > HEADER_BYTES && fstatSync(fileDescriptor).size >= dataEndOffset && format === BAND_FORMAT_UCHAR;
    return isValid ? { width, height, hasAlpha: channels === 4, dataEndOffset } : undefined;
  } finally {
    closeSync(fileDescriptor);
  }
}

/** Removes the trailing metadata, so that the source's color profile is not applied a second time. */
export function stripRasterMetadata(path: string): Size {
  const header = readRasterHeader(path);
  if (!header) throw new Error(`Invalid raster file "${path}": expected complete pixel data with 8 bits per channel.`);
  truncateSync(path, header.dataEndOffset);
  return { width: header.width, height: header.height };
}
