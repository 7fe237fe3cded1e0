/** A `{{…}}` reference in a parameter. */
export interface TemplateVariable {
  /** The source text, including the braces. */
  raw: string;
  start: number;
  /** The dot-separated segments: `router.context` is `["router", "context"]`. */
  path: string[];
}

const VARIABLE_PATTERN = /\\\{\{|\{\{([^{}\n]+)\}\}/g;

function toVariable(raw: string, expression: string, start: number): TemplateVariable {
  return { raw, start, path: expression.split(".").map((name) => name.trim()) };
}

export function findTemplateVariables(text: string): TemplateVariable[] {
  return [...text.matchAll(VARIABLE_PATTERN)].flatMap((match) =>
    match[1] ? [toVariable(match[0], match[1], match.index)] : [],
  );
}

/** Replaces variables in a single pass, so inserted text is not scanned again. `\{{` is a literal `{{`. */
export function interpolateTemplate(text: string, resolveVariable: (variable: TemplateVariable) => string): string {
  return text.replace(VARIABLE_PATTERN, (raw: string, expression: string | undefined, start: number) =>
    expression ? resolveVariable(toVariable(raw, expression, start)) : "{{",
  );
}
