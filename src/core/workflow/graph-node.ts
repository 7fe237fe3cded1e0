import type { Wire, WorkflowNode } from "./document";
import type { InputShapes, NodeDefinition } from "./node-definition";
import type { InputPort, OutputPort } from "./ports";
import type { Scope } from "./scopes";

/** A node with the ports, shapes and scope that are derived from its definition and its wires. */
export interface GraphNode {
  id: string;
  node: WorkflowNode;
  /** Undefined for a node type that this release does not know. */
  definition: NodeDefinition | undefined;
  title: string;
  /** The default replaces each value that is invalid, or unknown until its template variables are resolved. */
  params: Record<string, unknown>;
  /** The raw text of each parameter that contains `{{…}}`. */
  templates: Record<string, string>;
  inputs: InputPort[];
  outputs: OutputPort[];
  /** The incoming wires, in creation order. */
  wires: Wire[];
  shapes: InputShapes;
  /**
   * The scope in which the node's steps run. A Fan-out and its Collect are both outside the scope that they delimit.
   */
  scope: Scope;
  /** The scope that the node closes, if any. */
  closedScope?: Scope[number];
}
