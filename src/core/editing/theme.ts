import { z } from "zod";

const themeEntrySchema = z.object({
  value: z.string().describe("The `from` of a `color`, `font` or `size` patch."),
  count: z.number().describe("How often it is written or referred to in the styles that apply to a page."),
  variables: z.array(z.string()).describe("The CSS variables that have this value."),
});
export type ThemeEntry = z.output<typeof themeEntrySchema>;

/** Each list is sorted by `count`, highest first. */
export const themeSchema = z.object({
  colors: z.array(themeEntrySchema).describe("As `#rrggbb`. A colour includes its translucent forms."),
  fonts: z.array(themeEntrySchema).describe("The first family of each font stack."),
  sizes: z.array(themeEntrySchema).describe("Font sizes as written, such as `1.25rem`."),
});
export type Theme = z.output<typeof themeSchema>;
