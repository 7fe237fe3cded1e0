const HEADER_BYTES = 6;
const ENTRY_BYTES = 16;

/** Builds an ICO file from square PNGs. `icons` must be sorted by ascending `edge`. */
export function packIcons(icons: { edge: number; png: Buffer }[]): Buffer {
  const directory = Buffer.alloc(HEADER_BYTES + ENTRY_BYTES * icons.length);
  directory.writeUInt16LE(1, 2);
  directory.writeUInt16LE(icons.length, 4);
  let offset = directory.length;
  for (const [index, { edge, png }] of icons.entries()) {
    const entry = directory.subarray(HEADER_BYTES + ENTRY_BYTES * index);
    // An `edge` of 256 is stored as 0. The last four bytes specify one color plane and 32 bits per pixel.
    entry.set([edge % 256, edge % 256, 0, 0, 1, 0, 32, 0]);
    entry.writeUInt32LE(png.length, 8);
    entry.writeUInt32LE(offset, 12);
    offset += png.length;
  }
  return Buffer.concat([directory, ...icons.map(({ png }) => png)]);
}

/** Returns the last PNG in `file`, which must have been created by `packIcons`. */
export function extractLargestIcon(file: Buffer): Buffer {
  return file.subarray(file.readUInt32LE(HEADER_BYTES + ENTRY_BYTES * (file.readUInt16LE(4) - 1) + 12));
}
