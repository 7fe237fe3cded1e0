const COLOR_PATTERN = /(#[\da-f]{3,8}\b|(?:rgb|hsl)a?\([^()]*\))/i;

/**
 * A three-way merge of a CSS value with several colors, such as a gradient. Returns undefined unless the versions differ
 * only in their colors, and no color was changed differently in `after` and in `target`.
 */
export function mergeColors(before: string, after: string, target: string): string | undefined {
  const [beforeParts, afterParts, targetParts] = [
    before.split(COLOR_PATTERN),
    after.split(COLOR_PATTERN),
    target.split(COLOR_PATTERN),
  ];
  if (afterParts.length !== beforeParts.length || targetParts.length !== beforeParts.length) return undefined;
  const mergedParts = beforeParts.map((part, index) => {
    const [afterPart, targetPart] = [afterParts[index], targetParts[index]];
    const isColor = index % 2 === 1;
    if (afterPart === targetPart) return afterPart;
    if (!isColor) return undefined;
    return afterPart === part ? targetPart : targetPart === part ? afterPart : undefined;
  });
  return mergedParts.includes(undefined) ? undefined : mergedParts.join("");
}
