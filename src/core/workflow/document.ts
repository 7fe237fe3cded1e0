import { z } from "zod";
import { BRAND_BLOCK_KEY } from "../brand/context-block";
import { addBrandFonts, brandKitSchema } from "../brand/kit";
import { allowReadOnlyKeys } from "../parse";
import { type Font, fontSchema } from "../values";

const WORKFLOW_VERSION = 1;

const pointSchema = z.object({ x: z.number(), y: z.number() });
const sizeSchema = z.object({ width: z.number().positive(), height: z.number().positive() });
const handleSchema = z
  .string()
  .nullish()
  .pipe(z.transform((handle) => handle ?? undefined))
  .optional();

export const workflowNodeSchema = z.object({
  id: z.string().min(1),
  type: z.string().min(1),
  title: z.string().optional(),
  /** The canvas lays out nodes that have no position. */
  position: pointSchema.optional(),
  /** Not validated here, so that a node of a type that this release does not know keeps its data. */
  data: z.record(z.string(), z.unknown()).default({}),
  /** Keys of `data` that were stored before unknown keys were rejected. They do not block a save or a run. */
  uncheckedKeys: z.array(z.string()).optional(),
});

export const edgeSchema = z.object({
  // An edge is identified by its ends, so the `id` that React Flow gives it carries no information.
  source: allowReadOnlyKeys(z.string(), ["id"]),
  sourceHandle: handleSchema,
  target: z.string(),
  targetHandle: handleSchema,
});

export const blockSchema = z.object({
  name: z.string().default(""),
  content: z.string().default(""),
  injection: z.enum(["manual", "ai-only", "all"]).default("ai-only"),
});

const contextSchema = z.object({
  blocks: z.record(z.string(), blockSchema).default({}),
  /** The id of a workflow whose blocks these extend and override. */
  extends: z.string().optional(),
  /** The id of the brand kit that the workflow uses. */
  brand: z.string().optional(),
});

const groupSchema = z.object({ id: z.string(), title: z.string().default(""), nodes: z.array(z.string()) });
const noteSchema = z.object({ id: z.string(), text: z.string(), position: pointSchema, size: sizeSchema.optional() });

/** A node's field that the workflow's form shows, and that a run can set by `name`. */
export const workflowInputSchema = z.object({
  name: z.string().regex(/^[^=]+$/, "must not be empty or contain “=”"),
  label: z.string().optional(),
  nodeId: z.string(),
  field: z.string(),
});

export const workflowSchema = z.object({
  version: z
    .int()
    .positive()
    .max(WORKFLOW_VERSION, "is from a newer Burnish; update Burnish to open this file")
    .default(WORKFLOW_VERSION),
  name: z.string().default("Untitled"),
  context: contextSchema.prefault({}),
  fonts: z.array(fontSchema).default([]),
  /** The content of the kit `context.brand`. Creating a workflow imports it, and saving one ignores it. */
  brandKit: brandKitSchema.optional(),
  // A `StoredWorkflow` that was fetched can be sent back unchanged.
  nodes: allowReadOnlyKeys(z.array(workflowNodeSchema), ["id", "revision", "inherited", "trashed"]),
  edges: z.array(edgeSchema),
  groups: z.array(groupSchema).default([]),
  notes: z.array(noteSchema).default([]),
  inputs: z.array(workflowInputSchema).optional(),
});

export type Workflow = z.output<typeof workflowSchema>;
/** The input form of a workflow, in which only `nodes` and `edges` are required. */
export type WorkflowFile = z.input<typeof workflowSchema>;
export type WorkflowNode = z.output<typeof workflowNodeSchema>;
export type WorkflowInput = z.output<typeof workflowInputSchema>;
export type Edge = z.output<typeof edgeSchema>;
export type Group = z.output<typeof groupSchema>;
export type Note = z.output<typeof noteSchema>;
export type Point = z.output<typeof pointSchema>;
export type ContextBlock = z.output<typeof blockSchema>;
export type Blocks = Record<string, ContextBlock>;

/** An edge whose two handles are resolved. */
export interface Wire {
  source: string;
  sourceHandle: string;
  target: string;
  targetHandle: string;
}

export const storedWorkflowSchema = workflowSchema.extend({
  id: z.string(),
  revision: z.number(),
  /** The blocks of the brand kit and of the workflows that this one extends. Read-only. */
  inherited: z.record(z.string(), blockSchema),
});
export type StoredWorkflow = z.output<typeof storedWorkflowSchema>;

/** A workflow with its inherited blocks, if they have been loaded. */
export type InheritingWorkflow = Workflow & { inherited?: Blocks };

export function getEdgeId(edge: Edge): string {
  return JSON.stringify([edge.source, edge.sourceHandle, edge.target, edge.targetHandle]);
}

export function getAllBlocks(workflow: InheritingWorkflow): Blocks {
  return { ...workflow.inherited, ...workflow.context.blocks };
}

export function getAllFonts({ fonts, brandKit }: Workflow): Font[] {
  return addBrandFonts(fonts, brandKit);
}

/** Returns a self-contained workflow, with the inherited blocks copied into `context.blocks`. */
export function toStandaloneWorkflow(storedWorkflow: StoredWorkflow): Workflow {
  const { [BRAND_BLOCK_KEY]: _brandBlock, ...inherited } = storedWorkflow.inherited;
  const context = { blocks: getAllBlocks({ ...storedWorkflow, inherited }), brand: storedWorkflow.context.brand };
  return workflowSchema.parse({ ...storedWorkflow, context });
}
