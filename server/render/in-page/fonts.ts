/** Returns the first-choice font families of visible text that are neither loaded nor installed. */
export function findMissingFonts(): string[] {
  // These families resolve to a system font, so they are never reported as missing.
  const GENERIC_FAMILY_PATTERN =
    /^(serif|sans-serif|monospace|cursive|fantasy|math|emoji|system-ui|ui-.+|-apple-system|-webkit-.+|BlinkMacSystemFont|Times New Roman)$/i;
  const stripQuotes = (name: string): string => name.trim().replace(/^["']|["']$/g, "");
  const requestedFamilies = new Set<string>();
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { nodeValue, parentElement } = walker.currentNode;
    if (!nodeValue?.trim() || !parentElement?.checkVisibility()) continue;
    const [firstFamily = "", secondFamily] =
      getComputedStyle(parentElement)
        .fontFamily.match(/"[^"]*"|[^,\s][^,]*/g)
        ?.map(stripQuotes) ?? [];
    // Illustrator lists the PostScript name before the family, as in `Inter-Bold, Inter`.
    requestedFamilies.add(
      secondFamily && firstFamily.startsWith(`${secondFamily.replaceAll(" ", "")}-`) ? secondFamily : firstFamily,
    );
  }

  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const measureWidth = (families: string): number => {
    context.font = `72px ${families}`;
    return context.measureText("Hamburg WQ il1 אب字あ한कก").width;
  };
  return [...requestedFamilies].filter((family) => {
    if (GENERIC_FAMILY_PATTERN.test(family)) return false;
    const faces = [...document.fonts].filter((face) => stripQuotes(face.family).toLowerCase() === family.toLowerCase());
    if (faces.length > 0)
      return faces.some(({ status }) => status === "error") && !faces.some(({ status }) => status === "loaded");
    return ["monospace", "serif"].every(
      (fallback) => measureWidth(`${JSON.stringify(family)}, ${fallback}`) === measureWidth(fallback),
    );
  });
}

/** Returns one message for each font family that lacks glyphs for the text that uses it. */
export async function findMissingGlyphs(): Promise<string[]> {
  const createZeros = (count: number): number[] => Array(count).fill(0);
  // The tables, in 16-bit words, of a TrueType font that maps every character to a zero-width glyph.
  const tables = Object.entries({
    "OS/2": [0, 0, 400, 5, ...createZeros(36)],
    cmap: [0, 1, 3, 10, 0, 12, 13, 0, 0, 28, 0, 0, 0, 1, 0, 0x20, 0x10, 0xffff, 0, 1],
    glyf: createZeros(2),
    head: [1, ...createZeros(5), 0x5f0f, 0x3cf5, 0, 1000, ...createZeros(18)],
    hhea: [1, 0, 800, ...createZeros(14), 2],
    hmtx: createZeros(4),
    loca: createZeros(4),
    maxp: [1, 0, 2, ...createZeros(4), 1, ...createZeros(8)],
    name: [0, 0, 6, 0],
    post: [3, ...createZeros(15)],
  });
  let offset = 12 + 16 * tables.length;
  const tableDirectory = tables.flatMap(([tag, { length }]) => {
    offset += 2 * length;
    const tagWords = [0, 2].map((index) => (tag.charCodeAt(index) << 8) | tag.charCodeAt(index + 1));
    return [...tagWords, 0, 0, 0, offset - 2 * length, 0, 2 * length];
  });
  const words = [1, 0, tables.length, 128, 3, 32, ...tableDirectory, ...tables.flatMap(([, table]) => table)];
  const blankFont = new FontFace("burnish-blank", new Uint8Array(words.flatMap((word) => [word >> 8, word & 0xff])));

  const stripQuotes = (name: string): string => name.trim().replace(/^["']|["']$/g, "");
  const loadedFaces = [...document.fonts].filter(({ status }) => status === "loaded");
  const loadedFamilies = new Set(loadedFaces.map(({ family }) => stripQuotes(family).toLowerCase()));
  const textsByFont = new Map<string, { family: string; text: string }>();
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { nodeValue, parentElement } = walker.currentNode;
    if (!nodeValue?.trim() || !parentElement?.checkVisibility()) continue;
    const { fontFamily, fontStyle, fontWeight } = getComputedStyle(parentElement);
    const [firstFamily = "", ...fallbackFamilies] = fontFamily.match(/"[^"]*"|[^,\s][^,]*/g)?.map(stripQuotes) ?? [];
    // A fallback family counts as intended only if the page loads it, not if it is merely installed.
    const intendedFamilies = [
      firstFamily,
      ...fallbackFamilies.filter((name) => loadedFamilies.has(name.toLowerCase())),
    ];
    const font = `${fontStyle} ${fontWeight} 72px ${[...intendedFamilies, blankFont.family].map((name) => JSON.stringify(name))}`;
    const family = intendedFamilies.find((name) => loadedFamilies.has(name.toLowerCase())) ?? firstFamily;
    textsByFont.set(font, { family, text: `${textsByFont.get(font)?.text ?? ""} ${nodeValue}` });
  }

  document.fonts.add(await blankFont.load());
  const context = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  const missingByFamily = new Map<string, Set<string>>();
  for (const [font, { family, text }] of textsByFont) {
    context.font = font;
    // Skip generic families, which depend on the system, and missing families, which `findMissingFonts` reports.
    if (/^(serif|sans-serif|monospace|cursive|fantasy|system-ui|Times New Roman)$/i.test(family)) continue;
    if (!loadedFamilies.has(family.toLowerCase()) && context.measureText("a 1").width === 0) continue;
    // Emoji are excluded, because they are expected to use a separate font.
    const characters = new Set(text.match(/(?!\p{Emoji_Presentation})[\p{L}\p{N}\p{P}\p{S}](?!\ufe0f)\p{M}*/gu));
    for (const character of characters) {
      if (context.measureText(character).width > 0) continue;
      missingByFamily.set(family, (missingByFamily.get(family) ?? new Set()).add(character));
    }
  }
  document.fonts.delete(blankFont);

  return [...missingByFamily].map(([family, characters]) => {
    const characterList = [...characters].slice(0, 12).join(" ") + (characters.size > 12 ? " …" : "");
    return `The font “${family}” has no ${characterList}, so another font stands in. Add one that has them to the workflow, and name it in the layout.`;
  });
}
