import { type ContextSection, getInjectedSections } from "../workflow/context";
import type { Blocks } from "../workflow/document";
import { type BrandKit, TYPE_FIELDS, TYPE_PROPERTIES, type TypeStyle } from "./kit";
import { describeToken } from "./token-values";

export const BRAND_BLOCK_KEY = "brand_kit";
/** It identifies the block among a card's context sections, so it differs from what a designer would call a block. */
const BRAND_BLOCK_NAME = "The brand kit";

function formatEntry(name: string, value: string, description?: string): string {
  return `- ${name}: ${value}${description ? ` (${description})` : ""}`;
}

function formatDeclarations(style: TypeStyle): string {
  return TYPE_FIELDS.flatMap((field) => (style[field] ? `${TYPE_PROPERTIES[field]}: ${style[field]}` : [])).join("; ");
}

/**
 * Returns the text that models read. It is hashed into result keys, so its wording must not change. It omits the kit's
 * name and files, so that renaming a kit or adding a logo repeats no paid call.
 */
export function describeBrandKit(kit: BrandKit): string {
  const sections: [heading: string, lines: string[]][] = [
    [
      "Colours. Use these exact values:",
      kit.colors.map((color) => formatEntry(color.name, color.value, color.description)),
    ],
    ["Fonts:", kit.fonts.map(({ family, genericFamily }) => `- ${family} (${genericFamily})`)],
    [
      "Type scale:",
      kit.typeScale.map((style) => formatEntry(style.name, formatDeclarations(style), style.description)),
    ],
    [
      "Other tokens:",
      kit.tokens.map((token) => formatEntry(token.path.join("."), describeToken(kit, token), token.description)),
    ],
    ["Voice:", [kit.voice.trim()]],
    ["Guidelines. Where they give another value, the values above apply:", [kit.guidelines.trim()]],
  ];
  return sections
    .flatMap(([heading, lines]) => (lines.some(Boolean) ? [heading, ...lines].join("\n") : []))
    .join("\n\n");
}

/** Returns the context block that a workflow inherits from `kit`. */
export function getBrandBlocks(kit: BrandKit | undefined): Blocks {
  return kit
    ? { [BRAND_BLOCK_KEY]: { name: BRAND_BLOCK_NAME, content: describeBrandKit(kit), injection: "ai-only" } }
    : {};
}

/** Replaces the kit in `sections`, which a card stored earlier, with the one in the workflow's current `blocks`. */
export function refreshBrandSection(sections: ContextSection[], blocks: Blocks): ContextSection[] {
  const isBrandSection = ({ name }: ContextSection): boolean => name === BRAND_BLOCK_NAME;
  const currentSections = getInjectedSections(blocks, "ai").filter(isBrandSection);
  return [...currentSections, ...sections.filter((section) => !isBrandSection(section))];
}
