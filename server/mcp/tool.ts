import type { CallToolResult, ToolAnnotations } from "@modelcontextprotocol/server";
import { z } from "zod";
import type { ProjectDirectory } from "./project-directory";
import type { StudioConnection } from "./studio-connector";

export interface ToolContext extends StudioConnection {
  project: ProjectDirectory;
  /** The client's name, which labels its cards. */
  agent: string;
  /** Aborts when the client cancels the call or disconnects. */
  signal: AbortSignal;
  reportProgress(message: string): void;
  /** Follows the result as a separate text, so that a file's text stays exact. */
  addNotice(text: string): void;
}

export interface Tool<Shape extends z.ZodRawShape = z.ZodRawShape> {
  description: string;
  annotations: ToolAnnotations;
  input: Shape;
  /** Agents send calls in parallel. With this, each waits for the previous one, and so starts from its card. */
  isSequential?: true;
  run(input: z.output<z.ZodObject<Shape>>, context: ToolContext): Promise<string | CallToolResult>;
}

export const READ_ONLY: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };
/** A card or a run never destroys earlier work. */
export const ADDITIVE: ToolAnnotations = { readOnlyHint: false, destructiveHint: false };

/** About 8,000 tokens, which is below the limit of common clients on one result. */
export const MAX_TEXT_LENGTH = 24_000;

export const offsetSchema = z
  .int()
  .nonnegative()
  .default(0)
  .describe("Continues a result that was cut, from the offset that it gave.");

export function defineTool<Shape extends z.ZodRawShape>(tool: Tool<Shape>): Tool {
  return tool as Tool;
}

/** Joins the lines that are not empty or false. */
export function joinLines(...lines: (string | false | null | undefined)[]): string {
  return lines.filter(Boolean).join("\n");
}

/** Returns `title` and `items` as a list, or an empty string if there are no items. */
export function formatList(title: string, items: readonly string[], maxCount = items.length): string {
  const omittedLine = items.length > maxCount && `- and ${items.length - maxCount} more`;
  return items.length > 0 ? joinLines(title, ...items.slice(0, maxCount).map((item) => `- ${item}`), omittedLine) : "";
}

/** Returns `text` from `offset`. If it is too long, it ends at a line break where possible, and says how to go on. */
export function sliceText(text: string, offset: number, remedy = "repeat the call"): string {
  if (offset > 0 && offset >= text.length) return `[offset is ${offset}, but the text ends at ${text.length}.]`;
  if (text.length - offset <= MAX_TEXT_LENGTH) return text.slice(offset);
  const limit = offset + MAX_TEXT_LENGTH;
  const lineEnd = text.lastIndexOf("\n", limit - 1) + 1;
  const isInSurrogatePair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  const end = lineEnd > limit - MAX_TEXT_LENGTH / 2 ? lineEnd : limit - Number(isInSurrogatePair);
  return `${text.slice(offset, end)}\n[Cut at character ${end} of ${text.length}. For the rest, ${remedy} with offset: ${end}.]`;
}
