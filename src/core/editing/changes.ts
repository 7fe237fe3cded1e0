import { z } from "zod";
import { formatNames } from "../format";

const MAX_SELECTED_CHANGES = 500;

/** One part of what a card did, which can be taken back or added to another card by itself. */
export const changeSchema = z.object({
  id: z.string(),
  summary: z.string(),
  /** The files that the change touches. */
  paths: z.array(z.string()),
  /** `formatting` does not alter how any page looks. */
  kind: z.enum(["style", "content", "file", "formatting"]),
  /** For a change that combines smaller ones: their summaries. */
  details: z.array(z.string()),
  /** Where the change starts in the card's files. `line` is null for a file that was added, removed or replaced. */
  location: z.object({ path: z.string(), line: z.number().nullable() }),
  /** The pages that show the change, each with selectors for its elements. The card's own page comes first. */
  pages: z.array(z.object({ path: z.string(), selectors: z.array(z.string()), elementCount: z.number() })),
});
export type Change = z.output<typeof changeSchema>;

export const addedChangeSchema = z.strictObject({
  iterationId: z.string(),
  changeId: z.string(),
  /** The ids of parts of the change to leave out, from the `conflictingParts` of its offer. */
  without: z.array(z.string()).optional(),
});
export type AddedChange = z.output<typeof addedChangeSchema>;

/** The fields of an edit request that take changes back, and add those of other cards. */
export const changeSelectionShape = {
  /** The ids of changes of the edited card. */
  revert: z.array(z.string()).max(MAX_SELECTED_CHANGES).optional(),
  /** Changes of other cards, which are added in this order. */
  apply: z.array(addedChangeSchema).max(MAX_SELECTED_CHANGES).optional(),
};
export type ChangeSelection = z.output<z.ZodObject<typeof changeSelectionShape>>;

/** A change of another card, and what adding it to a given card would do. */
export const offeredChangeSchema = changeSchema.extend({
  /** `partial` means that it can be added without its `conflictingParts`. */
  status: z.enum(["available", "present", "partial", "conflict"]),
  /** Why the whole change cannot be added, if `status` is `partial` or `conflict`. */
  conflict: z.string().optional(),
  /** Set if other parts of the change can be added or are present. */
  conflictingParts: z.array(z.object({ id: z.string(), summary: z.string(), conflict: z.string() })).optional(),
});
export type OfferedChange = z.output<typeof offeredChangeSchema>;

export const lastChangeSchema = z.object({
  iterationId: z.string(),
  changeId: z.string().nullable(),
  summary: z.string(),
});
export type LastChange = z.output<typeof lastChangeSchema>;

/** Returns the clause that names the parts that an added change lacks, or an empty string if there are none. */
export function describeOmission(summaries: readonly string[]): string {
  const quotes = [...new Set(summaries)].map((summary) => `“${summary}”`);
  return quotes.length > 0 ? `, without ${formatNames(quotes)}` : "";
}
