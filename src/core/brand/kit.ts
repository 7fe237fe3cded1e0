import { z } from "zod";
import { assetIdSchema, dataValueSchema, type Font, fontSchema } from "../values";

export const BRAND_LIMITS = {
  entryCount: 2_000,
  nameLength: 200,
  proseLength: 60_000,
  textFileBytes: 5 * 1024 ** 2,
  pdfBytes: 100 * 1024 ** 2,
} as const;

export const genericFamilySchema = z.enum(["sans-serif", "serif", "monospace", "cursive"]);
export type GenericFamily = z.output<typeof genericFamilySchema>;

const nameSchema = z.string().trim().min(1, "must not be empty").max(BRAND_LIMITS.nameLength);
const proseSchema = z.string().max(BRAND_LIMITS.proseLength);
const cssValueSchema = z.string().trim().max(200).optional();

const brandColorSchema = z.object({
  name: nameSchema,
  value: z
    .string()
    .toLowerCase()
    .regex(/^#([\da-f]{2}){3,4}$/, "is not a hex colour such as #b5451b"),
  description: proseSchema.optional(),
});
export type BrandColor = z.output<typeof brandColorSchema>;

const brandFontSchema = z.object({
  family: nameSchema,
  genericFamily: genericFamilySchema.default("sans-serif"),
  /** The uploaded faces. A font without files is only named. */
  files: z.array(fontSchema).max(100).default([]),
});
export type BrandFont = z.output<typeof brandFontSchema>;

const typeStyleSchema = z.object({
  name: nameSchema,
  fontFamily: cssValueSchema,
  fontSize: cssValueSchema,
  fontWeight: cssValueSchema,
  lineHeight: cssValueSchema,
  letterSpacing: cssValueSchema,
  fontFeature: cssValueSchema,
  fontVariation: cssValueSchema,
  description: proseSchema.optional(),
});
export type TypeStyle = z.output<typeof typeStyleSchema>;

/** The CSS property of each field of a type style. */
export const TYPE_PROPERTIES = {
  fontFamily: "font-family",
  fontSize: "font-size",
  fontWeight: "font-weight",
  lineHeight: "line-height",
  letterSpacing: "letter-spacing",
  fontFeature: "font-feature-settings",
  fontVariation: "font-variation-settings",
} as const;
export type TypeField = keyof typeof TYPE_PROPERTIES;
export const TYPE_FIELDS = Object.keys(TYPE_PROPERTIES) as TypeField[];

/** An imported token that is no color, font or type style, such as a spacing, a shadow or a part of a component. */
const brandTokenSchema = z.object({
  path: z.array(nameSchema).min(1),
  type: z.string().optional(),
  value: dataValueSchema.shape.data,
  /** The name of the color or type style that the token follows. `value` applies if the kit no longer has it. */
  alias: z.string().optional(),
  description: proseSchema.optional(),
});
export type BrandToken = z.output<typeof brandTokenSchema>;

function createListSchema<Entry extends z.ZodType>(entry: Entry): z.ZodDefault<z.ZodArray<Entry>> {
  return z.array(entry).max(BRAND_LIMITS.entryCount).default([]);
}

export const brandKitSchema = z.object({
  name: nameSchema,
  colors: createListSchema(brandColorSchema),
  fonts: createListSchema(brandFontSchema),
  typeScale: createListSchema(typeStyleSchema),
  logos: createListSchema(z.object({ name: nameSchema, asset: assetIdSchema })),
  voice: proseSchema.default(""),
  /** Longer rules, such as the text of a DESIGN.md or of a PDF guide. */
  guidelines: proseSchema.default(""),
  tokens: createListSchema(brandTokenSchema),
});
export type BrandKit = z.output<typeof brandKitSchema>;

export const storedBrandKitSchema = z.object({
  id: z.string(),
  revision: z.number(),
  trashed: z.boolean(),
  workflowCount: z.number().describe("The workflows that use the kit, without those in the trash."),
  kit: brandKitSchema,
});
export type StoredBrandKit = z.output<typeof storedBrandKitSchema>;

/** A kit that was read from a file or a site, and is not stored yet. */
export const brandDraftSchema = z.object({
  kit: brandKitSchema,
  warnings: z.array(z.string()).describe("What was left out or needs a check, and why."),
});
export type BrandDraft = z.output<typeof brandDraftSchema>;

export const brandFormatSchema = z.enum(["design-md", "tokens", "css"]);
export type BrandFormat = z.output<typeof brandFormatSchema>;

export function createEmptyKit(name: string): BrandKit {
  return { name, colors: [], fonts: [], typeScale: [], logos: [], voice: "", guidelines: "", tokens: [] };
}

/** Returns `fonts`, followed by the font files of `kit` that they lack. Each of those has the kit's family name. */
export function addBrandFonts(fonts: Font[], kit: BrandKit | undefined): Font[] {
  const brandFonts = (kit?.fonts ?? [])
    .flatMap(({ family, files }) => files.map((file) => ({ ...file, family })))
    .filter((file) => !fonts.some(({ asset, family }) => asset === file.asset && family === file.family));
  return brandFonts.length > 0 ? [...fonts, ...brandFonts] : fonts;
}

const GENERIC_FAMILY_PATTERNS: [GenericFamily, RegExp][] = [
  ["monospace", /mono\b|monospace|code\b|courier|consol|menlo|monaco/i],
  ["sans-serif", /sans|grotes|gothic/i],
  [
    "serif",
    /serif|slab|georgia|times|garamond|baskerville|bodoni|caslon|didot|palatino|playfair|merriweather|lora|fraunces|newsreader|cormorant|cambria|crimson|spectral|bitter/i,
  ],
  ["cursive", /cursive|script|hand|comic|pacifico|caveat/i],
];

/** Estimates the class of a font from its name. */
export function guessGenericFamily(family: string): GenericFamily {
  return GENERIC_FAMILY_PATTERNS.find(([, pattern]) => pattern.test(family))?.[0] ?? "sans-serif";
}

/** Returns `name`, with the lowest number appended that makes it differ from each of `existingNames`. */
export function createUniqueName(name: string, existingNames: ReadonlySet<string>, separator = " "): string {
  let uniqueName = name;
  for (let suffix = 2; existingNames.has(uniqueName); suffix++) uniqueName = `${name}${separator}${suffix}`;
  return uniqueName;
}
