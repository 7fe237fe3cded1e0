import type { z } from "zod";
import type { ImageSettings, ModelRole } from "../models";
import type { Handles, InputPort, OutputPort, Shape } from "./ports";

export type NodeFamily = "input" | "text" | "vision" | "generator" | "transform" | "page" | "flow" | "save";

/** How a node displays its results on the canvas. */
export type NodeView = "image" | "text" | "count" | "scores" | "choice" | "files" | "blocks" | "chain";

export type IconName =
  | "adjust"
  | "animate"
  | "blur"
  | "caption"
  | "collect"
  | "compose"
  | "context"
  | "convert"
  | "corners"
  | "crop"
  | "cutout"
  | "devices"
  | "edit"
  | "enlarge"
  | "erase"
  | "fanout"
  | "fill"
  | "flag"
  | "generate"
  | "greyscale"
  | "grid"
  | "image"
  | "invert"
  | "iterate"
  | "judge"
  | "layers"
  | "list"
  | "loop"
  | "pad"
  | "page"
  | "palette"
  | "pick"
  | "qr"
  | "recolour"
  | "render"
  | "resize"
  | "rotate"
  | "router"
  | "save"
  | "shadow"
  | "shapes"
  | "sharpen"
  | "text"
  | "trim"
  | "vector"
  | "vision";

/** The shape of the value at each wired input port, by port id. */
export type InputShapes = Partial<Record<string, Shape>>;

export interface PlannedCall {
  role: ModelRole;
  /** An empty string means the default model of `role`. */
  model: string;
  /** For the `image` role: the settings that determine the price. */
  image?: ImageSettings;
}

/** A node's parameter values, by name. */
export type NodeData = Record<string, unknown>;

/** One change to the parameters of a node type. To change the meaning of a parameter, also change its key. */
export interface NodeMigration {
  /**
   * For each obsolete key of `data`, a function that converts its stored value to the entries that replace it. The
   * value may be invalid or contain a template variable. Empty if the migration only adds a parameter.
   */
  upgrade: Record<string, (value: unknown) => NodeData>;
  /**
   * Converts parsed `params` to the keys, key order and values that the previous schema would have produced, because
   * cache keys hash that shape. It must retain any value that the previous schema could not express.
   */
  downgrade(params: NodeData): NodeData;
}

/** Describes a node type: its parameters, ports and appearance. The server's runner implements its behavior. */
export interface NodeDefinition<Type extends string = string, Schema extends z.ZodObject = z.ZodObject> {
  type: Type;
  /** Part of every cache key. Increment it when the same inputs would produce a different output. */
  version: number;
  family: NodeFamily;
  label: string;
  /** One sentence, for the palette, the node reference and the assistant. */
  summary: string;
  icon: IconName;
  view: NodeView;
  params: Schema;
  /** The changes to `params` since the node type was released, oldest first. */
  migrations?: readonly NodeMigration[];
  getInputPorts(params: z.output<Schema>, handles: Handles): InputPort[];
  getOutputPorts(params: z.output<Schema>, shapes: InputShapes, handles: Handles): OutputPort[];
  /**
   * Selects the context blocks that are injected: `ai` receives `ai-only` and `all` blocks, `text` only `all` blocks.
   */
  context?: "ai" | "text";
  /** Returns the model calls of one step, for the estimate. A node type without this method is local and free. */
  getPlannedCalls?(params: z.output<Schema>, shapes: InputShapes): PlannedCall[];
  /** If true, results are never read from the cache. */
  alwaysRuns?: boolean;
  /** If true, each copy of the same item gets its own result, as with a model call. */
  variesByCopy?: boolean;
  /** For a node that opens a scope: returns the maximum number of repetitions, if `params` alone determine it. */
  getMaxRepeatCount?(params: z.output<Schema>): number | undefined;
  /** For a node that gathers branches: returns how many must succeed before it continues without the others. */
  getQuorum?(params: z.output<Schema>): number | undefined;
  /** The designer can choose from the list on `port`. If `waits` is true, the step blocks until there is a choice. */
  choice?: { port: string; waits: boolean };
  /** Returns an error message if the node cannot run, for conditions that its ports and schema cannot express. */
  findSetupError?(params: z.output<Schema>, shapes: InputShapes): string | undefined;
}

export type NodeRegistry = ReadonlyMap<string, NodeDefinition>;
export type NodeParams<Definition extends NodeDefinition> = z.output<Definition["params"]>;

export function defineNode<const Type extends string, Schema extends z.ZodObject>(
  definition: NodeDefinition<Type, Schema>,
): NodeDefinition<Type, Schema> {
  return definition;
}
