import type { NodeText, SourceNode } from "../syntax/source-node";

/** Where content is inserted: in `parent`, after `previous` or else at the start. Both are of the earlier version. */
export interface Position {
  parent: SourceNode;
  previous?: SourceNode;
}

/** A modification of the earlier version of a file. `node` is a node of that version. */
export type Operation =
  /** `replacement` is set if the name or the value changes. */
  | { type: "set"; node: SourceNode; text: Partial<NodeText>; replacement?: SourceNode }
  | { type: "delete" | "unwrap"; node: SourceNode }
  /** Inserts `part` of the new subtree `content`, with those ancestors that are in `content`. */
  | { type: "insert"; position: Position; order: number; content: SourceNode; part: SourceNode }
  /** Inserts the start tag or the end tag of `wrapper`. */
  | { type: "wrap"; position: Position; order: number; wrapper: SourceNode; tag: string };

/** The smallest unit of difference. Any subset of a file's edits gives a file that parses as intended. */
export interface Edit {
  path: string;
  /** `file` adds, removes or replaces the file as a whole, and has no operations. */
  action: "insert" | "delete" | "update" | "wrap" | "format" | "file";
  before?: SourceNode;
  after?: SourceNode;
  /** The parent in the later version. For a deletion, it is what remains of the location. */
  parent?: SourceNode;
  operations: Operation[];
  /** Edits that have a link in common depend on each other. */
  links: string[];
}

export interface TreeDiff {
  edits: Edit[];
  /** The later version of each node that has one at the same location. */
  counterparts: Map<SourceNode, SourceNode>;
}

export function getEditedNode({ before, after }: Edit): SourceNode | undefined {
  return after ?? before;
}
