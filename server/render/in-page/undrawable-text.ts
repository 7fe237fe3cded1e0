/**
 * Returns a message if text in a generic font family has letters that no font on the system has. `findMissingGlyphs`
 * covers the other families.
 */
export function findUndrawableText(): string[] {
  const UNASSIGNED_CHARACTER = "\u0378";
  const MAX_LISTED_COUNT = 12;
  const context = new OffscreenCanvas(32, 32).getContext("2d", { willReadFrequently: true });
  if (!context) return [];
  const drawCharacter = (character: string): string => {
    context.clearRect(0, 0, 32, 32);
    context.fillText(character, 0, 24);
    return context.getImageData(0, 0, 32, 32).data.join();
  };
  const missingCharacters = new Set<string>();
  const checkedKeys = new Set<string>();
  const walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && missingCharacters.size < MAX_LISTED_COUNT) {
    const { nodeValue, parentElement } = walker.currentNode;
    const letters = nodeValue?.match(/(?!\p{Script=Latin})\p{L}/gu);
    if (!letters || !parentElement?.checkVisibility()) continue;
    const { fontFamily } = getComputedStyle(parentElement);
    if (!/^(serif|sans-serif|monospace|cursive|fantasy|system-ui|"Times New Roman")(,|$)/.test(fontFamily)) continue;
    context.font = `24px ${fontFamily}`;
    const missingGlyph = drawCharacter(UNASSIGNED_CHARACTER);
    const missingGlyphWidth = context.measureText(UNASSIGNED_CHARACTER).width;
    for (const letter of letters) {
      if (checkedKeys.has(fontFamily + letter) || context.measureText(letter).width !== missingGlyphWidth) continue;
      checkedKeys.add(fontFamily + letter);
      if (drawCharacter(letter) === missingGlyph) missingCharacters.add(letter);
    }
  }
  if (missingCharacters.size === 0) return [];
  const characterList = [...missingCharacters].slice(0, MAX_LISTED_COUNT).join(" ");
  return [
    `No font on this computer has ${characterList}, so boxes are drawn instead. Add a font that has them to the workflow.`,
  ];
}
