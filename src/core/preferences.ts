import { z } from "zod";

export const preferencesSchema = z.object({
  /** Whether a new card is reviewed automatically. */
  autoReview: z.boolean().default(true),
  cap: z
    .object({
      calls: z.int().positive().default(200),
      dollars: z.number().positive().default(10),
    })
    .prefault({}),
});
export type Preferences = z.output<typeof preferencesSchema>;
