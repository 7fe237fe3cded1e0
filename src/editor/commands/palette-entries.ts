import { type LucideIcon, Repeat } from "lucide-react";
import type { WorkflowFile } from "../../core/workflow/document";
import type { NodeFamily } from "../../core/workflow/node-definition";
import { nodeRegistry } from "../../nodes";
import { NODE_ICONS } from "../../ui/node-icons";
import { createSingleNodeWorkflow } from "../document/insert";

/** An item of the palette and the search: one node type, or several connected nodes. */
export interface PaletteEntry {
  id: string;
  label: string;
  summary: string;
  family: NodeFamily;
  icon: LucideIcon;
  /** Incoming wires connect to the first node of the returned workflow, and outgoing wires to the last. */
  createWorkflow(): WorkflowFile;
}

const FAMILY_HEADINGS: Record<NodeFamily, string> = {
  input: "Inputs",
  text: "Text",
  vision: "Vision",
  generator: "Generators",
  page: "Pages",
  flow: "Flow",
  transform: "Transforms",
  save: "Output",
};

const REFINE_UNTIL_ENTRY: PaletteEntry = {
  id: "refine-until",
  label: "Refine until",
  summary: "Edits an image and has it judged, round after round, until it scores well enough.",
  family: "flow",
  icon: Repeat,
  createWorkflow: () => ({
    nodes: [
      { id: "loop", type: "loop" },
      { id: "edit", type: "edit-image", data: { prompt: "Refine this image, keeping its idea. {{input}}" } },
      { id: "judge", type: "judge" },
      { id: "until", type: "until" },
    ],
    edges: [
      { source: "loop", sourceHandle: "value", target: "edit", targetHandle: "image" },
      { source: "loop", sourceHandle: "feedback", target: "edit", targetHandle: "input" },
      { source: "edit", sourceHandle: "output", target: "judge", targetHandle: "images" },
      { source: "edit", sourceHandle: "output", target: "until", targetHandle: "value" },
      { source: "judge", sourceHandle: "output", target: "until", targetHandle: "verdict" },
    ],
  }),
};

export const paletteEntries: PaletteEntry[] = [
  ...[...nodeRegistry.values()].map(({ type, label, summary, family, icon }) => ({
    id: type,
    label,
    summary,
    family,
    icon: NODE_ICONS[icon],
    createWorkflow: () => createSingleNodeWorkflow(type),
  })),
  REFINE_UNTIL_ENTRY,
];

export function groupByFamily(entries: PaletteEntry[]): [heading: string, familyEntries: PaletteEntry[]][] {
  return Object.entries(FAMILY_HEADINGS)
    .map(([family, heading]): [string, PaletteEntry[]] => [heading, entries.filter((entry) => entry.family === family)])
    .filter(([, familyEntries]) => familyEntries.length > 0);
}

/** The `DataTransfer` type that holds the id of a dragged palette entry. */
export const PALETTE_ENTRY_MIME_TYPE = "application/x-burnish-addition";

/** Returns the items that contain every word of `query`. Matches in `label` are sorted first. */
export function filterByQuery<Item extends { label: string; summary?: string; id?: string }>(
  items: Item[],
  query: string,
): Item[] {
  const normalizeText = (text: string): string => text.toLowerCase().replace(/[-…]/g, "");
  const normalizedQuery = normalizeText(query).trim();
  const words = normalizedQuery.split(/\s+/);
  function getRank({ label, summary = "", id = "" }: Item): number {
    const normalizedLabel = normalizeText(label);
    const containsAllWords = (text: string): boolean => words.every((word) => text.includes(word));
    return [
      normalizedLabel === normalizedQuery,
      normalizedLabel.startsWith(normalizedQuery),
      containsAllWords(normalizedLabel),
      containsAllWords(normalizeText(`${label} ${id} ${summary}`)),
    ].indexOf(true);
  }
  return items.filter((item) => getRank(item) >= 0).sort((a, b) => getRank(a) - getRank(b));
}
