import type { listCssRules } from "../../../render/in-page/css-rules";

/**
 * Returns the widths in px at which the page's layout may change. For `viewport` they are those of media queries and
 * inline scripts, and for `container` those of container queries.
 */
export function listBreakpoints(
  listRules: typeof listCssRules,
  subject: "viewport" | "container" = "viewport",
): number[] {
  const SCRIPT_PATTERN =
    /(?:\((?:min|max)-width: *|\b(?:inner|client)Width *[<>]=? *|\.width\(\) *[<>]=? *)(\d{2,4})(px|r?em)?/g;
  const listViewportConditions = (): string[] => [
    ...[...document.styleSheets, ...listRules()].map((owner) => (owner as CSSMediaRule).media?.mediaText ?? ""),
    ...[...document.querySelectorAll("source")].map(({ media }) => media),
    ...[...document.scripts].flatMap(({ text }) =>
      [...text.matchAll(SCRIPT_PATTERN)].map(([, value, unit]) => `width: ${value}${unit ?? "px"}`),
    ),
  ];
  const conditions =
    subject === "viewport"
      ? listViewportConditions()
      : listRules().map((rule) => (rule as CSSContainerRule).containerQuery ?? "");
  const lengths = [...new Set(conditions)]
    .flatMap((text) => text.split(/,|\b(?:and|or|not)\b/))
    .filter((feature) => /width|inline-size/.test(feature))
    .flatMap((feature) => feature.match(/calc\((?:[^()]|\([^()]*\))*\)|[\d.]+[a-z]+/gi) ?? []);
  if (lengths.length === 0) return [];
  // In a media query, font-relative units refer to the initial font.
  const ruler = document.documentElement.appendChild(document.createElement("div"));
  const breakpoints = [...new Set(lengths)].map((length) => {
    const width = subject === "viewport" ? length.replaceAll("rem", "em") : length;
    ruler.style.cssText = `all: initial !important; display: none !important; width: ${width} !important`;
    return Number.parseFloat(getComputedStyle(ruler).width);
  });
  ruler.remove();
  return breakpoints.filter(Number.isFinite);
}
