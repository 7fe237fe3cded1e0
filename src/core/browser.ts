import { z } from "zod";

/** The response of `GET /api/browser`. */
export const browserStatusSchema = z.object({
  /**
   * Why Chromium runs without its OS sandbox, and the remedy. Null if the sandbox is on, or before the first launch.
   */
  sandboxWarning: z.string().nullable(),
});
export type BrowserStatus = z.output<typeof browserStatusSchema>;
