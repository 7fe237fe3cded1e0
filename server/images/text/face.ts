import { Blob, Face } from "harfbuzzjs";
import { woff2Decode, woffDecode } from "woff-lib/decode";
import { stripOpticalSize } from "../../../src/core/font-names";
import type { Font } from "../../../src/core/values";

const NAME_IDS = { family: 1, typographicFamily: 16 };
const OS2_OFFSETS = { weight: 4, selection: 62 };

export async function readFace(file: Buffer): Promise<Face> {
  const decompress = { wOFF: woffDecode, wOF2: woff2Decode }[file.toString("latin1", 0, 4)];
  const bytes = decompress ? Buffer.from(await decompress(file)) : file;
  // HarfBuzz treats a truncated table as empty and would render blank glyphs.
  for (let tableIndex = 0; tableIndex < bytes.readUInt16BE(4); tableIndex++) {
    const recordOffset = 12 + 16 * tableIndex;
    if (bytes.readUInt32BE(recordOffset + 8) + bytes.readUInt32BE(recordOffset + 12) > bytes.length)
      throw new Error(`Font table ${tableIndex} extends past the end of the file.`);
  }
  const face = new Face(new Blob(bytes));
  if (face.collectUnicodes().length === 0) throw new Error("The font maps no Unicode characters.");
  return face;
}

/** Returns the `@font-face` descriptors of `face`. A variable font's `weight` is a range, such as "100 900". */
export function describeFace(face: Face): Pick<Font, "family" | "internalFamily" | "weight" | "style"> {
  const names = face
    .listNames()
    .sort((a, b) => Number(b.language.startsWith("en")) - Number(a.language.startsWith("en")));
  const [internalFamily = "Unnamed font"] = [NAME_IDS.typographicFamily, NAME_IDS.family].flatMap((id) => {
    const entry = names.find(({ nameId }) => nameId === id);
    return (entry && face.getName(id, entry.language).trim()) || [];
  });
  const os2 = Buffer.from(face.referenceTable("OS/2") ?? []);
  const readOs2Field = (offset: number): number => (os2.length >= offset + 2 ? os2.readUInt16BE(offset) : 0);
  const { wght } = face.getAxisInfos();
  const family = stripOpticalSize(internalFamily);
  return {
    family,
    ...(family !== internalFamily && { internalFamily }),
    weight: wght ? `${wght.min} ${wght.max}` : String(readOs2Field(OS2_OFFSETS.weight) || 400),
    // In `fsSelection`, bit 0 means italic and bit 9 means oblique.
    style: readOs2Field(OS2_OFFSETS.selection) & 0x201 ? "italic" : "normal",
  };
}
