import { z } from "zod";

/** The size of the workspace in bytes, by category. */
export const diskUsageSchema = z.object({
  /** The path of the workspace directory. */
  folder: z.string(),
  database: z.number(),
  /** Imported, generated and paid files. */
  assets: z.number(),
  /** Thumbnails and intermediate images, which are regenerated on demand. */
  disposable: z.number(),
  /** The maximum for `disposable`. */
  disposableCap: z.number(),
  exports: z.number(),
});
export type DiskUsage = z.output<typeof diskUsageSchema>;
