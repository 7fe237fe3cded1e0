/** Returns every rule of the page's own stylesheets, including imported and nested rules. */
export function listCssRules(): CSSRule[] {
  function listSheetRules(sheet: CSSStyleSheet | null): CSSRule[] {
    try {
      return flattenRules(sheet?.cssRules);
    } catch {
      // Reading the rules of a cross-origin stylesheet throws a `SecurityError`.
      return [];
    }
  }
  function flattenRules(rules: CSSRuleList | undefined): CSSRule[] {
    return [...(rules ?? [])].flatMap((rule) => [
      rule,
      ...(rule instanceof CSSImportRule
        ? listSheetRules(rule.styleSheet)
        : flattenRules((rule as CSSGroupingRule).cssRules)),
    ]);
  }
  return [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(listSheetRules);
}

/** What the page's stylesheets depend on or specify. */
export interface CssFeatures {
  hasPaperSize: boolean;
  hasDarkTheme: boolean;
  hasWidthQueries: boolean;
}

export function detectCssFeatures(listRules: typeof listCssRules): CssFeatures {
  const rules = listRules();
  const mediaQueries = [...document.styleSheets, ...rules]
    .map((owner) => (owner as CSSMediaRule).media?.mediaText)
    .join();
  return {
    hasPaperSize: rules.some((rule) => rule instanceof CSSPageRule && rule.style.getPropertyValue("size") !== ""),
    hasDarkTheme:
      mediaQueries.includes("prefers-color-scheme") ||
      rules.some((rule) => (rule as CSSStyleRule).style?.cssText.includes("light-dark(")),
    hasWidthQueries: mediaQueries.includes("width"),
  };
}
