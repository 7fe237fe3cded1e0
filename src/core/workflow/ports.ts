import { LIMITS } from "../limits";
import type { FieldType } from "./output-schema";

/** A `context` value is passed as data, but can be wired only to a `context` port. */
export type PortType = "text" | "data" | "image" | "page" | "context";
export const ANY_TYPE: readonly PortType[] = ["text", "data", "image", "page"];

/** The static type of a wire's value. */
export interface Shape {
  /** The types that its single values may have. */
  types: readonly PortType[];
  /** 0 for one value, 1 for a list, 2 for a list of lists. Undefined until the upstream node is wired. */
  depth?: number;
  /** The fields of a `data` value, if an output schema declares them. */
  fields?: FieldType;
}

export const UNKNOWN_SHAPE: Shape = { types: ANY_TYPE };

export function createSingleShape(...types: PortType[]): Shape {
  return { types, depth: 0 };
}

export function createListShape(shape: Shape): Shape {
  return { ...shape, depth: shape.depth === undefined ? undefined : shape.depth + 1 };
}

export function getItemShape(shape: Shape): Shape {
  return { ...shape, depth: shape.depth === undefined ? undefined : Math.max(0, shape.depth - 1) };
}

/** A scope repeats its nodes, either once for each item or in sequential rounds. */
export type ScopeKind = "items" | "rounds";

interface Port {
  id: string;
  label: string;
  /** Ports on the same side of a node cannot be used together if their modes differ. */
  mode?: "each" | "indexed";
  /** If true, an edge uses this port only if it specifies the handle, or if no other port is compatible. */
  secondary?: boolean;
}

export interface InputPort extends Port {
  types: readonly PortType[];
  cardinality: "one" | "list" | "either";
  optional?: boolean;
  /** If true, the port accepts several wires, in creation order. */
  multiple?: boolean;
  /** If true, an upstream failure is passed as null, and the node is not skipped. */
  acceptsFailures?: boolean;
  closesScope?: ScopeKind;
}

export interface OutputPort extends Port {
  shape: Shape;
  opensScope?: ScopeKind;
}

/** The handles that a node's edges use. Definitions need them to add indexed ports as the existing ones are wired. */
export type Handles = ReadonlySet<string>;

export function formatIndexedHandle(name: string, index: number): string {
  return `${name}[${index}]`;
}

export function getHandleIndex(handle: string): number | undefined {
  const digits = /\[(\d+)\]$/.exec(handle)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Returns the highest index among the handles `name[0]`, `name[1]`, … in `handles`, plus one. */
export function countUsedHandles(name: string, handles: Handles): number {
  const indexes = [...handles].filter((handle) => handle.startsWith(`${name}[`)).map(getHandleIndex);
  return Math.min(LIMITS.items, Math.max(-1, ...indexes.map((index) => index ?? -1)) + 1);
}
