import { z } from "zod";
import { refusalSchema, sourceLocationSchema } from "./patch";

/** The properties that an inspection reports by default. A style patch can set any other too. */
export const INSPECTED_PROPERTIES = [
  "font-family",
  "font-size",
  "font-weight",
  "font-style",
  "line-height",
  "letter-spacing",
  "text-align",
  "color",
  "background-color",
  "background-image",
  "border-color",
  "border-radius",
  "padding-top",
  "padding-right",
  "padding-bottom",
  "padding-left",
  "margin-top",
  "margin-right",
  "margin-bottom",
  "margin-left",
];

/** The elements that a style patch with the scope `rule` changes. */
const elementGroupSchema = z.object({
  selector: z.string().describe("Matches the elements in any state."),
  elementCount: z.number().describe("The number of elements on this page."),
  pageCount: z.number().describe("The number of pages that can have such an element, including this one."),
  source: sourceLocationSchema.nullable().describe("The rule that is edited. Null if a new rule is needed."),
});
export type ElementGroup = z.output<typeof elementGroupSchema>;

const propertySourceSchema = z.object({
  value: z.string().describe("The computed value."),
  winner: z
    .object({
      declaration: z.string().describe("As written, such as `padding: 0 2em`."),
      selector: z.string().describe("Empty for a `style` attribute."),
      media: z.string(),
      isInherited: z.boolean(),
      variable: z.string().optional(),
      source: sourceLocationSchema.nullable().describe("Null if the rule is not in the site's files."),
    })
    .nullable()
    .describe("Null if the value is the browser's default."),
  group: elementGroupSchema,
  isExclusive: z.boolean().describe("Whether the winner styles only this element, so that either scope edits it."),
});
export type PropertySource = z.output<typeof propertySourceSchema>;

export const elementSourceSchema = z.object({
  source: sourceLocationSchema
    .extend({ from: z.number(), to: z.number() })
    .nullable()
    .describe("`from` and `to` are offsets in the file's text, where a line ending counts as one character."),
  markupRefusal: refusalSchema.nullable().describe("Why its attributes and its position cannot be edited."),
  text: z.string().describe("Its text, as a text patch takes it."),
  textRefusal: refusalSchema.nullable().describe("Why its text cannot be edited."),
  scriptAttributes: z.array(z.string()).describe("The attributes that a script has set, which cannot be edited."),
  group: elementGroupSchema.describe("The elements like it, for a property that none of its rules sets."),
  properties: z.record(z.string(), propertySourceSchema),
});
export type ElementSource = z.output<typeof elementSourceSchema>;
