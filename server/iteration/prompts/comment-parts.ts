import { AppError } from "../../../src/core/errors";
import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { ElementComment } from "../../../src/core/iteration/settings";
import { getCommentViewport } from "../../../src/core/iteration/viewport";
import { createExcerpt } from "../../models/text-format";
import type { Part } from "../../models/types";
import type { Renderer, WinningRule } from "../../render/types";
import type { SitePage } from "../../sites/site";

/** Later comments get no crop, which bounds the number of images in a call. */
const MAX_CROPS = 6;
const MAX_RULES = 20;
const MAX_DECLARATIONS_LENGTH = 900;

function formatRule(rule: WinningRule, page: SitePage, tokens: AssetSubstitution): string {
  const { selector, source, media, isInherited, declarations } = rule;
  const location = [
    source ? (page.site.findPath(`/${source}`) ?? source) : page.path,
    media && `@media ${media}`,
    isInherited && "inherited",
  ];
  const body = createExcerpt(tokens.substituteAssets(declarations.join("; ")), MAX_DECLARATIONS_LENGTH);
  return `- ${selector || "style attribute"} { ${body} } (${location.filter(Boolean).join(", ")})`;
}

export function formatRules(rules: readonly WinningRule[], page: SitePage, tokens: AssetSubstitution): string[] {
  return rules.slice(0, MAX_RULES).map((rule) => formatRule(rule, page, tokens));
}

/** Builds the box, winning rules and crop of each commented element. */
export async function buildCommentParts(
  comments: readonly ElementComment[],
  page: SitePage,
  tokens: AssetSubstitution,
  renderer: Renderer,
  signal: AbortSignal,
): Promise<Part[]> {
  if (comments.length === 0) return [];
  const targets = comments.map((comment) => ({ selector: comment.selector, ...getCommentViewport(comment) }));
  const inspections = await renderer.inspectElements(page, targets, signal).catch((error: unknown) => {
    // The model can still find each element by its selector and markup.
    if (error instanceof AppError && (error.code === "limit" || error.code === "render-failed")) return [];
    throw error;
  });
  return inspections.flatMap((inspection, index): Part[] => {
    const subject = `The element of comment ${index + 1}`;
    if (!inspection) return [{ text: `${subject} was not found by its selector. Identify it by its markup.` }];
    const { box, rules, crop } = inspection;
    const lines = [
      `${subject} is ${box.width} × ${box.height} px at x ${box.x}, y ${box.y}, on a screen ${targets[index]?.width} px wide.`,
      rules.length > 0 &&
        "The declarations that win on it, strongest first. They are a summary: copy SEARCH text from the files.",
      ...formatRules(rules, page, tokens),
    ];
    const text = lines.filter(Boolean).join("\n");
    if (!crop || index >= MAX_CROPS) return [{ text }];
    return [{ text }, { text: `${subject}, with a margin:` }, { image: { mime: "image/png", bytes: crop } }];
  });
}
