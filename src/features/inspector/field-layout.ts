import type { FieldHint } from "../../core/workflow/fields";

/** The maximum length of a label or option that fits in half of the inspector's width. */
const MAX_SHORT_LABEL_LENGTH = 14;

function isShortField({ widget, label, help, options = {} }: FieldHint): boolean {
  const labels = [label, ...Object.values(options)];
  return (
    ["number", "choice", "colour"].includes(widget) &&
    !help &&
    labels.every(({ length }) => length <= MAX_SHORT_LABEL_LENGTH)
  );
}

/**
 * Returns the names of adjacent short `fields` that share a row. Fields with the same widget and unit, such as a width
 * and a height, are paired first.
 */
export function getHalfWidthFields(fields: readonly [string, FieldHint][]): Set<string> {
  const halfWidthFields = new Set<string>();
  for (const requiresSameType of [true, false]) {
    for (const [index, [name, hint]] of fields.entries()) {
      const [nextName = "", nextHint] = fields[index + 1] ?? [];
      if (
        !nextHint ||
        halfWidthFields.has(name) ||
        halfWidthFields.has(nextName) ||
        !isShortField(hint) ||
        !isShortField(nextHint)
      )
        continue;
      if (!requiresSameType || (hint.widget === nextHint.widget && hint.unit === nextHint.unit))
        halfWidthFields.add(name).add(nextName);
    }
  }
  return halfWidthFields;
}
