import { findClosestName } from "../name-matching";

export const PLACEHOLDERS = [
  "html_input",
  "overall_goal",
  "code_instructions",
  "vision_instructions",
  "vision_output",
  "console_logs",
  "findings",
  "request",
] as const;
export type Placeholder = (typeof PLACEHOLDERS)[number];

const PLACEHOLDER_PATTERN = new RegExp(`\\{(${PLACEHOLDERS.join("|")})\\}`, "g");

/** Replaces placeholders in a single pass, so inserted text is not scanned again. Other braces are left unchanged. */
export function fillPlaceholders(template: string, values: Record<Placeholder, string>): string {
  return template.replace(PLACEHOLDER_PATTERN, (_, name: Placeholder) => values[name]);
}

interface MistypedPlaceholder {
  placeholder: string;
  suggestion: string;
}

export function findMistypedPlaceholders(template: string): MistypedPlaceholder[] {
  return [...template.matchAll(/\{\s*([\w -]+?)\s*\}/g)].flatMap(([match, name = ""]): MistypedPlaceholder[] => {
    const closestName = findClosestName(name, PLACEHOLDERS);
    return closestName && match !== `{${closestName}}` ? [{ placeholder: match, suggestion: `{${closestName}}` }] : [];
  });
}
