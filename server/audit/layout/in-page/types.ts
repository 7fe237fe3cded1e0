/** A rectangle in viewport coordinates. */
export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** A rendered element. */
export interface LayoutNode {
  element: Element;
  style: CSSStyleDeclaration;
  parent?: LayoutNode;
  children: LayoutNode[];
  box: Box;
  display: string;
  position: string;
  /** The indexes in document order of the node and of its last descendant. */
  index: number;
  lastIndex: number;
  /** The area outside which the node's content is cut off. A scroll container does not limit it. */
  clip: Box;
  /** The node that limits each side of `clip`. It is undefined where the viewport does. */
  clippers: Partial<Record<keyof Box, LayoutNode>>;
  /** The closest node that scrolls, which may be this one. */
  scroller?: LayoutNode;
  /** The closest node with `position: fixed`, which may be this one. */
  fixedRoot?: LayoutNode;
  isVisible: boolean;
  /** True if the node has a text node of its own that contains a word. */
  hasWords: boolean;
}

/** Something that a visitor reads, looks at or operates. */
export interface Content {
  type: "text" | "media" | "control";
  node: LayoutNode;
  target: Text | Element;
  /** For text, the approximate extent of the glyphs of each line. */
  boxes: Box[];
}

export interface Snapshot {
  nodes: LayoutNode[];
  contents: Content[];
  width: number;
  isRtl: boolean;
  /** The distance in px by which a visitor can scroll the page sideways. */
  scrollDistance: number;
  /** A hash of the styles that change only at a breakpoint. */
  structureHash: number;
}

/** A prediction about the pixels of `region`, which is tested by comparing two screenshots. */
export interface PixelCheck {
  /**
   * `visible`: hiding `target` changes the pixels. `prominent`: it changes them strongly. `covered`: it changes far more
   * of them without `cover`. `scrolls`: scrolling `target` sideways changes them.
   */
  expected: "visible" | "prominent" | "covered" | "scrolls";
  target: Text | Element;
  cover?: Element;
  region: Box;
}

export type LayoutKind = "overflow" | "clipped" | "collision" | "wrapping";

/** A suspected problem at the current width. */
export interface Candidate {
  kind: LayoutKind;
  node: LayoutNode;
  relatedNode?: LayoutNode;
  /** Equal for the candidates that one change to the CSS would repair. */
  cause: string;
  /** The size of the problem as a multiple of the smallest size that is worth reporting. */
  severity: number;
  /** True if designers also do this on purpose. It is then a problem only if the desktop layout does not have it. */
  isAmbiguous?: boolean;
  /** An ambiguous candidate is intended if the desktop layout has one with the same key. It defaults to `cause`. */
  intentKey?: string;
  /** True if another finding for the same widths may describe the problem better. */
  isSymptom?: boolean;
  getMessage(): string;
  getChecks(): PixelCheck[];
}
