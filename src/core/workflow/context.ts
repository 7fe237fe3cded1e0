import { z } from "zod";
import type { Blocks, ContextBlock } from "./document";
import type { NodeDefinition } from "./node-definition";

/** A context block in the form in which it is added to a prompt. */
export const sectionSchema = z.object({ name: z.string(), content: z.string() });
export type ContextSection = z.output<typeof sectionSchema>;

const DIVIDER = "\n\n---\n\nContext:\n";
/** Shorter content could occur in a prompt by coincidence, so it counts as present only together with its heading. */
const MIN_DISTINCTIVE_LENGTH = 20;

export function findBlockKey(blocks: Blocks, keyOrName: string): string | undefined {
  if (Object.hasOwn(blocks, keyOrName)) return keyOrName;
  return Object.keys(blocks).find((key) => blocks[key]?.name === keyOrName);
}

export function toSection(key: string, block: ContextBlock): ContextSection {
  return { name: block.name || key, content: block.content };
}

/** Returns the blocks that are injected automatically into a node whose definition has this `contextMode`. */
export function getInjectedSections(blocks: Blocks, contextMode: NodeDefinition["context"]): ContextSection[] {
  return Object.entries(blocks)
    .filter(
      ([, { injection }]) => (injection === "all" && contextMode) || (injection === "ai-only" && contextMode === "ai"),
    )
    .map(([key, block]) => toSection(key, block));
}

function formatSection({ name, content }: ContextSection): string {
  return `## ${name}\n${content}`;
}

/** Appends each section once, except those that are empty or already in `prompt`. */
export function appendContext(prompt: string, sections: readonly ContextSection[]): string {
  const missingSections = sections.filter((section) => {
    const content = section.content.trim();
    return (
      content !== "" && !prompt.includes(content.length >= MIN_DISTINCTIVE_LENGTH ? content : formatSection(section))
    );
  });
  if (missingSections.length === 0) return prompt;
  return `${prompt}${DIVIDER}${[...new Set(missingSections.map(formatSection))].join("\n\n")}`;
}

/** Returns `prompt` without the appended context, for compact display. */
export function stripContext(prompt: string): string {
  return prompt.split(DIVIDER)[0] ?? prompt;
}
