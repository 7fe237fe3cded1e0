/** One state of an element that the page's rules depend on. */
export interface StateToggle {
  element: Element;
  /** A simple selector, such as `:hover`, `.active` or `[data-theme="dark"]`. */
  token: string;
  /** True if `element` is in the state now. */
  isSet: boolean;
  /** Inverts the state, and returns a function that restores it. */
  invertToggle(): () => void;
}

/** Simulates states through attributes and classes, so that no script of the page reacts to them. */
export interface StateSimulator {
  /** Returns `selector` in a form whose pseudo-classes also match their simulation, with the same specificity. */
  rewriteSelector(selector: string): string;
  /** Sets `pseudoClass` on `elements`, and returns a function that restores them. */
  setPseudoClass(elements: Element[], pseudoClass: string): () => void;
  /** Returns the states of `element` and its ancestors that can change its color or its background. */
  listToggles(element: Element): StateToggle[];
  /** Returns the selectors, as written, of the page's rules and attributes that set `color` on `element` or an ancestor. */
  listColorSelectors(element: Element): string[];
}

export function createStateSimulator(listRules: () => CSSRule[]): StateSimulator {
  const PSEUDO_CLASS_PATTERN = /(?<!\\):(hover|active|checked|disabled|focus(?:-visible|-within)?)(?![\w-])/g;
  const TOKEN_PATTERN =
    /(?<!\\):(?:hover|active|checked|disabled|focus)|\.[a-z][\w-]*(?![\w\\-])|\[[\w-]+(?:="[^"]*")?\]/gi;
  const THEME_PATTERN = /^\.(theme-)?(dark|light|night)(-?mode|-theme)?$|^\[data-[\w-]*(theme|mode|scheme)/i;
  const STATE_PATTERN =
    /^:|(^\.(is-|has-)?|--)(on|active|selected|current|open|opened|show|checked|expanded|disabled|scrolled|sticky|alt)$|^\[(aria-(selected|expanded|current|pressed|checked)|data-(state|active)|open)\b/;
  const inlineScripts = [...document.querySelectorAll("script:not([src]), [onclick]")]
    .map((element) => element.getAttribute("onclick") ?? element.textContent)
    .join();
  const scriptedClasses = new Set(
    Array.from(inlineScripts.matchAll(/(?:classList\.\w+|Class)\(\s*["']([\w-]+)/g), ([, name]) => `.${name}`),
  );

  const getAttributeName = (name: string): string => `data-burnish-${name.replace("-visible", "")}`;
  const rewriteSelector = (selector: string): string =>
    selector.replace(PSEUDO_CLASS_PATTERN, (match, name: string) => `:is(${match}, [${getAttributeName(name)}])`);

  const removePseudoElements = (selector: string): string => selector.replace(/::(before|after)\b/g, ":is(*)");

  const paintRules = listRules().flatMap((rule) => {
    if (!(rule instanceof CSSStyleRule)) return [];
    const { selectorText, style } = rule;
    const selector = rewriteSelector(selectorText);
    if (selector !== selectorText) rule.selectorText = selector;
    if (![...style].some((property) => /^(color$|background-[ci]|opacity|--)/.test(property))) return [];
    const tokens = [...new Set(selectorText.match(TOKEN_PATTERN))].filter(
      (token) => THEME_PATTERN.test(token) || STATE_PATTERN.test(token) || scriptedClasses.has(token),
    );
    // It matches whatever the rule can match in some state. A negation cannot be relaxed by replacing its tokens.
    const relaxedSelector = removePseudoElements(selectorText)
      .replace(/:not\([^()]*\)/g, ":is(*)")
      .replace(TOKEN_PATTERN, (token) => (tokens.includes(token) && !token.startsWith(":") ? ":is(*)" : token))
      .replace(PSEUDO_CLASS_PATTERN, ":is(*)");
    const statelessSelector = `:is(${relaxedSelector})`;
    return [
      {
        selectorText,
        selector: removePseudoElements(selector),
        statelessSelector,
        tokens,
        hasColor: style.color !== "",
      },
    ];
  });
  const rulesByToken = new Map<string, typeof paintRules>();
  for (const rule of paintRules)
    for (const token of rule.tokens) rulesByToken.set(token, [...(rulesByToken.get(token) ?? []), rule]);

  const listAncestry = (element: Element | null): Element[] =>
    element ? [element, ...listAncestry(element.parentElement)] : [];

  function setAttributes(elements: Element[], name: string, value: string | null): () => void {
    const writeAttribute = (element: Element, newValue: string | null | undefined): void =>
      typeof newValue === "string" ? element.setAttribute(name, newValue) : element.removeAttribute(name);
    const previousValues = elements.map((element) => element.getAttribute(name));
    for (const element of elements) writeAttribute(element, value);
    return () => {
      for (const [index, element] of elements.entries()) writeAttribute(element, previousValues[index]);
    };
  }

  function setPseudoClass(elements: Element[], pseudoClass: string): () => void {
    const ancestry = [...new Set(elements.flatMap(listAncestry))];
    const name = pseudoClass.slice(1);
    const restoreCallbacks = [
      setAttributes(/hover|active/.test(name) ? ancestry : elements, getAttributeName(name), ""),
      setAttributes(name === "focus" ? ancestry : [], getAttributeName("focus-within"), ""),
    ];
    return () => {
      for (const restore of restoreCallbacks) restore();
    };
  }

  function createToggle(ancestry: Element[], element: Element, token: string): StateToggle {
    const isSet = element.matches(rewriteSelector(token));
    function invertToggle(): () => void {
      if (token.startsWith(":")) {
        const subtree = ancestry.slice(0, ancestry.indexOf(element) + 1);
        return isSet
          ? setAttributes(subtree, getAttributeName(token.slice(1)), null)
          : setPseudoClass([element], token);
      }
      if (token.startsWith(".")) {
        const otherClasses = [...element.classList].filter((name) => `.${name}` !== token);
        return setAttributes([element], "class", [...otherClasses, isSet ? "" : token.slice(1)].join(" "));
      }
      const [, name = "", value = ""] = /^\[([\w-]+)(?:="(.*)")?\]$/.exec(token) ?? [];
      return setAttributes([element], name, isSet ? null : value);
    }
    return { element, token, isSet, invertToggle };
  }

  function listToggles(element: Element): StateToggle[] {
    const ancestry = listAncestry(element);
    const control = element.closest("a, button, summary, input, select, textarea, [tabindex]");
    const tokens = new Set([":hover", ":focus", ...rulesByToken.keys()]);
    return [...tokens].flatMap((token) => {
      const selectors = (rulesByToken.get(token) ?? [])
        .filter(({ statelessSelector }) => element.closest(statelessSelector))
        .map(({ selector }) => selector);
      const listMatches = (): string =>
        ancestry.flatMap((node) => selectors.map((selector) => node.matches(selector))).join();
      const isLoneClass = token.startsWith(".") && selectors.every((selector) => selector === token);
      const restingMatches = listMatches();
      const toggles = ancestry.map((node) => createToggle(ancestry, node, token));
      // The condition on the outermost element excludes the most, and that on the innermost requires the most.
      return [...toggles.filter(({ isSet }) => isSet), ...toggles.filter(({ isSet }) => !isSet).reverse()].filter(
        ({ element: node, isSet, invertToggle }) => {
          // `matches` cannot evaluate a nested rule, so the usual owners of a state are always included.
          if (THEME_PATTERN.test(token)) return isSet || node.matches("html, body");
          if (/:hover|:focus/.test(token) && node === control) return true;
          if (selectors.length === 0 || (/:focus|:checked|disabled/.test(token) && node !== control)) return false;
          // A rule for a lone class matches any element, but a script moves the class only between siblings or toggles it on the page.
          const isPlausible =
            isSet ||
            (node === document.body && !document.querySelector(token)) ||
            node.parentElement?.querySelector(`:scope > ${token}`);
          if (isLoneClass && !isPlausible) return false;
          const restore = invertToggle();
          const hasEffect = listMatches() !== restingMatches;
          restore();
          return hasEffect;
        },
      );
    });
  }

  function listAttributeSelectors(element: Element): string[] {
    const inlineColor = /(?<![\w-])color: ?[\w#(),.% ]+/i.exec(element.getAttribute("style") ?? "")?.[0];
    const fontColor = element.localName === "font" && /^#?\w+$/.exec(element.getAttribute("color") ?? "")?.[0];
    if (inlineColor) return [`${element.localName}[style*="${inlineColor.trim()}"]`];
    return fontColor ? [`font[color="${fontColor}"]`] : [];
  }

  function listColorSelectors(element: Element): string[] {
    const rules = paintRules.filter(({ selector, hasColor }) => hasColor && element.closest(selector)).reverse();
    const selectors = rules
      .flatMap(({ selectorText }) => selectorText.split(/,\s*(?![^(]*\))(?![^[]*\])/))
      .filter((selector) => !/&|::/.test(selector) && CSS.supports(`selector(${selector})`));
    return listAncestry(element).flatMap((node) => [
      ...listAttributeSelectors(node),
      ...selectors.filter((selector) => node.matches(rewriteSelector(selector))),
    ]);
  }

  return { rewriteSelector, setPseudoClass, listToggles, listColorSelectors };
}
