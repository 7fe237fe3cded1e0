import { z } from "zod";
import { pagePathSchema } from "../iteration/pages";

const MAX_EDITS = 200;

const editSchema = z.strictObject({
  file: z.string().min(1).optional().describe("The path of a text file of the site. It defaults to the page."),
  search: z.string().describe("Text that occurs once in the file. Leave it empty to create `file`."),
  replace: z.string(),
  all: z.boolean().optional().describe("Replaces every occurrence of a one-line `search`, such as a colour."),
});

const approvalSchema = z.strictObject({
  ids: z.array(z.string()).min(1).describe("The ids of content changes, from a rejection."),
  quote: z.string().min(1).describe("The words of `request`, a comment or the goal that ask for them, copied exactly."),
});
export type ContentApproval = z.output<typeof approvalSchema>;

/** The name of the program that sends a request, such as "Claude Code". */
export const agentNameSchema = z.string().trim().min(1).max(60);

export const agentEditSchema = z.strictObject({
  agent: agentNameSchema,
  path: pagePathSchema.optional().describe("The page to render and check. It defaults to the page of the card."),
  summary: z
    .string()
    .trim()
    .min(1)
    .max(2000)
    .describe("One or two sentences for the designer on what looks different."),
  request: z.string().max(20_000).default("").describe("What the designer asked for, in their own words."),
  commentIds: z
    .array(z.string())
    .default([])
    .describe("The ids of the designer's comments that this edit carries out."),
  edits: z
    .array(editSchema)
    .min(1)
    .max(MAX_EDITS)
    .optional()
    .describe("Each is matched against the unedited files, so they must not overlap. If one fails, none is applied."),
  html: z.string().optional().describe("The whole new document of the page, instead of `edits`."),
  approvals: z
    .array(approvalSchema)
    .default([])
    .describe("After a rejection for changed content: which of those changes the designer asked for."),
});
export type AgentEdit = z.output<typeof agentEditSchema>;
