import { z } from "zod";
import type { Settings } from "./settings";

/** The vision model's judgement of whether a page meets the request that produced it. */
export const requestCheckSchema = z.object({
  /** The request and comments that were judged. Cards with the same page share a review, but not their requests. */
  request: z.string(),
  /** `unclear`: screenshots cannot show it, as for a hover state. */
  verdict: z.enum(["met", "partly", "not-met", "unclear"]),
  reason: z.string(),
});
export type RequestCheck = z.output<typeof requestCheckSchema>;

/** Returns the text of the request and of each comment, one on each line. It is empty if there are none. */
export function getRequestText({ request, comments }: Pick<Settings, "request" | "comments">): string {
  return [request.trim(), ...comments.map(({ text }) => text.trim())].filter(Boolean).join("\n");
}
