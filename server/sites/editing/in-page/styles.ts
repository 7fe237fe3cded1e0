/** A transition would delay the computed value. An important declaration in a layer overrides those of the page. */
export function disableTransitions(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("@layer burnish { *, ::before, ::after { transition: none !important } }");
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}

/** Returns the physical longhands of each of `properties`, as they apply to the target. An unknown property has none. */
export function listLonghands(properties: string[]): string[][] {
  const isRightToLeft = document.querySelector("[data-burnish-target]")?.matches(":dir(rtl)");
  const [start, end] = isRightToLeft ? ["right", "left"] : ["left", "right"];
  const sides: Record<string, string> = {
    "inline-start": start,
    "inline-end": end,
    "block-start": "top",
    "block-end": "bottom",
  };
  return properties.map((property) => {
    const { style } = document.createElementNS("http://www.w3.org/1999/xhtml", "p");
    style.setProperty(property, "initial");
    return [...style].map((name) =>
      name.replace(/(?<=^(margin|padding|border)-)(inline|block)-(start|end)/, (side) => sides[side] ?? side),
    );
  });
}

export function isSupported(property: string, value: string): boolean {
  return CSS.supports(property, value);
}

/**
 * Returns the media queries of the rules that set one of `properties` on the target, whether they apply now or not.
 * `container` stands for a container query.
 */
export function listMediaQueries(properties: string[], statePattern: string): string[] {
  const target = document.querySelector("[data-burnish-target]") as Element;
  const queries = new Set<string>();
  const families = properties.map((name) => (name.startsWith("--") ? name : name.replace(/-.*/, "")));

  function isRelevant(rule: CSSStyleRule | CSSNestedDeclarations): boolean {
    const names = [...rule.style].filter((name) => families.some((family) => name.startsWith(family)));
    if (names.length === 0) return false;
    if (!("selectorText" in rule) || /&|:scope/.test(rule.selectorText) || names.some((name) => name.startsWith("--")))
      return true;
    try {
      return target.matches(rule.selectorText.replace(new RegExp(statePattern, "g"), ":is(*)"));
    } catch {
      return true;
    }
  }
  function visitRules(rules: CSSRuleList, conditions: string[]): void {
    for (const rule of rules) {
      if (rule instanceof CSSImportRule && rule.styleSheet) visitSheet(rule.styleSheet, conditions);
      if (conditions.length > 0 && "style" in rule && isRelevant(rule as CSSStyleRule))
        for (const condition of conditions) queries.add(condition);
      if (!("cssRules" in rule) || rule instanceof CSSKeyframesRule) continue;
      const condition =
        rule instanceof CSSMediaRule ? rule.media.mediaText : rule instanceof CSSContainerRule ? "container" : [];
      visitRules(rule.cssRules as CSSRuleList, conditions.concat(condition));
    }
  }
  function visitSheet(sheet: CSSStyleSheet, conditions: string[]): void {
    const { mediaText } = (sheet.ownerRule as CSSImportRule | null)?.media ?? sheet.media;
    if (!sheet.href || new URL(sheet.href).origin === location.origin)
      visitRules(sheet.cssRules, conditions.concat(mediaText || []));
  }
  for (const sheet of document.styleSheets) visitSheet(sheet, []);
  return [...queries];
}

/** Returns the indexes of the elements that each of `selectors` matches, with -1 for the target. Null if it is invalid. */
export function listMatches(selectors: string[]): (number[] | null)[] {
  const indexes = new Map([...document.querySelectorAll("*")].map((element, index) => [element, index]));
  indexes.set(document.querySelector("[data-burnish-target]") as Element, -1);
  return selectors.map((selector) => {
    try {
      return [...document.querySelectorAll(selector)].map((element) => indexes.get(element) as number);
    } catch {
      return null;
    }
  });
}

export function readComputedValues(properties: string[]): string[] {
  const style = getComputedStyle(document.querySelector("[data-burnish-target]") as Element);
  return properties.map((property) => style.getPropertyValue(property));
}

/** Returns whether the target's computed style is the one that `value` gives when nothing overrides it. */
export function hasValue(property: string, value: string, longhands: string[]): boolean {
  const target = document.querySelector("[data-burnish-target]") as HTMLElement;
  const readValues = (): string => longhands.map((name) => String(target.computedStyleMap().getAll(name))).join(";");
  const actualValues = readValues();
  const attribute = target.getAttribute("style");
  target.style.setProperty(property, value, "important");
  const expectedValues = readValues();
  // Chromium updates the attribute lazily, and would add it again after its removal.
  target.setAttribute("style", attribute ?? "");
  if (attribute === null) target.removeAttribute("style");
  return actualValues === expectedValues;
}

/**
 * Returns the computed `longhands` of each element that is not in the subtree of a match of `excludedSelector`.
 * The keys count from the last of `sourceCount` elements, so that they survive an insertion into `<head>`.
 */
export function snapshotStyles(
  longhands: string[],
  excludedSelector: string,
  sourceCount: number,
): Record<string, string> {
  const snapshot: Record<string, string> = {};
  const counts = new Map<number, number>();
  for (const element of document.querySelectorAll("body, body *")) {
    const sourceKey = sourceCount - Number(element.getAttribute("data-burnish-source") ?? sourceCount);
    counts.set(sourceKey, (counts.get(sourceKey) ?? 0) + 1);
    const key = `${sourceKey} ${counts.get(sourceKey)}`;
    if (element.closest(excludedSelector)) continue;
    const style = element.computedStyleMap();
    if (String(style.get("animation-name")) !== "none") continue;
    snapshot[key] = longhands.map((name) => String(style.getAll(name))).join(";");
  }
  return snapshot;
}

/** Counts the declarations that the browser has accepted, in the page's own sheets. */
export function countDeclarations(): number {
  function countInRules(rules: Iterable<CSSRule | CSSStyleSheet>): number {
    let count = 0;
    for (const rule of rules) {
      if ("style" in rule) count += (rule as CSSStyleRule).style.length;
      const container = rule instanceof CSSImportRule ? rule.styleSheet : rule;
      const isRemote = container instanceof CSSStyleSheet && !(container.href ?? origin).startsWith(origin);
      if (container && "cssRules" in container && !isRemote) count += countInRules(container.cssRules);
    }
    return count;
  }
  return countInRules([...document.styleSheets]);
}

/** Counts the visible elements that show `value`: a computed color, or the first font family. */
export function countElementsShowing(kind: "color" | "font", value: string): number {
  return [...document.querySelectorAll("body, body *")].filter((element) => {
    if (!element.checkVisibility()) return false;
    const { color, backgroundColor, borderTopColor, borderTopWidth, fontFamily } = getComputedStyle(element);
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim() !== "");
    if (kind === "font") return hasText && fontFamily.replace(/,.*|"/g, "").toLowerCase() === value.toLowerCase();
    return [hasText && color, backgroundColor, borderTopWidth !== "0px" && borderTopColor].includes(value);
  }).length;
}
