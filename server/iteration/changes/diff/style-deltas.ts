import { readInlineStyle } from "../syntax/parse-css";
import { isStyleRule, listAncestry, listNodes, type SourceNode } from "../syntax/source-node";
import type { Edit } from "./edit";

/** What edits do to one property of one selector. A value is undefined if that version does not set it. */
export interface StyleDelta {
  path: string;
  /** Empty for a `style` attribute, and in an at-rule such as `@font-face`. */
  selector: string;
  /** The element, for a `style` attribute. */
  element?: SourceNode;
  /** The preludes of the enclosing at-rules. */
  condition: string;
  property: string;
  before?: string;
  after?: string;
}

/** Returns the selector of the rule that contains `node`, with the selectors of outer rules resolved into it. */
export function getSelector(node: SourceNode): string {
  const names = listAncestry(node).flatMap((ancestor) => (isStyleRule(ancestor) ? ancestor.name : []));
  return names.reduceRight((outer, name) => {
    if (!outer) return name;
    const parent = outer.includes(",") ? `:is(${outer})` : outer;
    return name.includes("&") ? name.replaceAll("&", () => parent) : `${parent} ${name}`;
  }, "");
}

export function getCondition(node: SourceNode): string {
  const rules = listAncestry(node).filter((ancestor) => ancestor.type === "rule" && !isStyleRule(ancestor));
  return rules.map(({ name }) => name).join(" ");
}

export function getDeltaKey({ path, element, condition, selector, property }: StyleDelta): string {
  return [path, element?.start, condition, selector, property].join("\0");
}

/** Returns the net effect of `edits` on declarations, including those of `style` attributes. */
export function listStyleDeltas(edits: readonly Edit[]): StyleDelta[] {
  const deltas = new Map<string, StyleDelta>();
  function addValue(side: "before" | "after", delta: StyleDelta, value: string): void {
    const key = getDeltaKey(delta);
    deltas.set(key, { ...(deltas.get(key) ?? delta), [side]: value });
  }
  for (const edit of edits) {
    for (const side of ["before", "after"] as const) {
      const { path, [side]: root, action, parent: element } = edit;
      if (root?.type === "attribute" && root.name === "style")
        for (const { name, value } of readInlineStyle(root.value))
          addValue(side, { path, element, selector: "", condition: "", property: name }, value);
      if (!root || action === "wrap" || (action === "update" && root.type === "element")) continue;
      for (const node of listNodes(root))
        if (node.type === "declaration")
          addValue(
            side,
            { path, selector: getSelector(node), condition: getCondition(node), property: node.name },
            node.value,
          );
    }
  }
  return [...deltas.values()].filter(({ before, after }) => before !== after);
}
