import { z } from "zod";

// The path and query parameters that several groups of endpoints share.

export const workflowParams = { workflowId: z.string() };

export const paginationQuery = {
  limit: z.coerce.number<number>().int().min(1).max(1000).default(200),
  offset: z.coerce.number<number>().int().nonnegative().default(0),
};
