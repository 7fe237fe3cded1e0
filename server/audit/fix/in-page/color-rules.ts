import type { Declarations, FixRule } from "../types";
import type { SelectorSource } from "./selectors";
import type { StateSimulator, StateToggle } from "./state-toggles";
import type { ReadTextPaint, TextPaint } from "./text-paint";

export interface ColorTarget {
  selectors: string[];
  /** The state in which the texts fail, which is simulated. */
  pseudoClass?: ":hover" | ":focus";
  triggerSelector?: string;
  pseudoElement?: "::placeholder";
}

/** Writes rules that restyle texts in one state, and leave other texts and other states as they are. */
export interface ColorPlanner {
  /** Returns the paint of each text of `target` in its state. */
  readPaints(target: ColorTarget): (TextPaint | undefined)[];
  planRules(target: ColorTarget, declarations: Declarations): FixRule[];
  /** Returns false if `rule`, which is not in the stylesheet, harms a text at the current width and color scheme. */
  isRuleSafe(rule: FixRule): boolean;
}

export function createColorPlanner(
  sheetElement: HTMLStyleElement,
  readTextPaint: ReadTextPaint,
  { rewriteSelector, setPseudoClass, listToggles, listColorSelectors }: StateSimulator,
  { listOwnSelectors, listScopes, listSelectors }: SelectorSource,
): ColorPlanner {
  const MAX_TRIED_SELECTORS = 60;
  const MAX_SAMPLE_COUNT = 6;
  const MAX_GUARDED_SELECTORS = 4;
  type Sample = { text: Element; basePaint: TextPaint };
  const plans = new Map<string, { target: ColorTarget; samples: Sample[] }>();
  /** That of the target whose state is entered. */
  let pseudoElement = "";
  const readPaint = (element: Element): TextPaint => readTextPaint(element, pseudoElement);
  /** The paints without the rule that is being planned. */
  const paintCache = new Map<Element, TextPaint>();
  let targetTexts = new Set<Element>();
  function getPaint(element: Element): TextPaint {
    const paint = paintCache.get(element) ?? readPaint(element);
    paintCache.set(element, paint);
    return paint;
  }

  const hasOwnText = (element: Element): boolean =>
    element.matches("input, select, textarea") ||
    [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
  const queryAll = (selector: string): Element[] => [...document.querySelectorAll(rewriteSelector(selector))];

  /** Puts all elements of the trigger's type into the state, because a rule also reaches those that did not fail. */
  function withState<Result>(target: ColorTarget, run: () => Result): Result {
    const { pseudoClass, triggerSelector, selectors } = target;
    pseudoElement = target.pseudoElement ?? "";
    if (!pseudoClass) return run();
    const triggerTag = document.querySelector(triggerSelector ?? "a")?.localName ?? "a";
    const texts = pseudoClass === ":hover" ? selectors.flatMap(queryAll) : [];
    const restore = setPseudoClass([...texts, ...document.getElementsByTagName(triggerTag)], pseudoClass);
    const result = run();
    restore();
    return result;
  }

  function insertRule({ selector, declarations }: FixRule): () => void {
    const sheet = sheetElement.sheet as CSSStyleSheet;
    const block = Object.entries(declarations).map(([property, value]) => `${property}:${value}`);
    const index = sheet.insertRule(
      `${rewriteSelector(selector)}${selector.endsWith(pseudoElement) ? "" : pseudoElement}{${block.join(";")}}`,
      sheet.cssRules.length,
    );
    return () => sheet.deleteRule(index);
  }

  function readWithRule(rule: FixRule, texts: Element[]): TextPaint[] {
    const deleteRule = insertRule(rule);
    const paints = texts.map(readPaint);
    deleteRule();
    return paints;
  }

  /** Returns true if a rule made for `base` must not turn `before` into `after`. */
  function isHarmed(base: TextPaint, before: TextPaint, after: TextPaint, isOtherBackdropAllowed = true): boolean {
    if (after.inkKey === before.inkKey) return false;
    if (before.inkKey !== base.inkKey) return true;
    if (before.backdropKey === base.backdropKey) return false;
    const isComparable = before.layerKey === "" || before.layerKey === base.layerKey;
    return !(isOtherBackdropAllowed && isComparable && after.ratio >= before.ratio);
  }

  /** Returns the selector suffix that keeps a rule on `subject` out of the inverted state, if one exists. */
  function formatCondition({ element, token, isSet }: StateToggle, subject: Element): string | undefined {
    if (element === subject) return isSet ? token : `:not(${token})`;
    if (!element.contains(subject)) return undefined;
    const owner = token.startsWith(":") ? listOwnSelectors(element)[0] : "";
    return `:${isSet ? "is" : "not"}(${owner}${token} *)`;
  }

  /** Returns `rule` with a condition for each state that it would harm, or undefined if one cannot be expressed. */
  function addStateConditions(rule: FixRule, samples: Sample[], target: ColorTarget): FixRule | undefined {
    const trials = samples.flatMap((sample) => listToggles(sample.text).map((toggle) => ({ ...sample, toggle })));
    const conditions: string[] = [];
    // A condition raises the specificity, which can override a state that has been tested already.
    for (let previousCount = -1; previousCount < conditions.length; ) {
      previousCount = conditions.length;
      for (const { text, basePaint, toggle } of trials) {
        const subject = text.closest(rewriteSelector(rule.selector)) as Element;
        const restore = toggle.invertToggle();
        const [after] = readWithRule({ ...rule, selector: rule.selector + conditions.join("") }, [text]);
        const before = readPaint(text);
        const isOwnState = toggle.isSet && toggle.token === target.pseudoClass;
        // A rule for a state names that state, even if an earlier rule would override it at rest.
        const isUnnamed =
          isOwnState &&
          before.inkKey !== basePaint.inkKey &&
          ![rule.selector, ...conditions].join().includes(toggle.token);
        const isHarmful = isUnnamed || isHarmed(basePaint, before, after as TextPaint, !isOwnState);
        restore();
        if (!isHarmful) continue;
        const condition = formatCondition(toggle, subject);
        if (!condition || conditions.includes(condition)) return undefined;
        conditions.push(condition);
      }
    }
    return { ...rule, selector: (rule.selector + conditions.join("")).replace(/(?<=:not\([^()]*)\):not\(/g, ", ") };
  }

  /** The page's own selectors come first, because a rule with the same selector has the same rank in the cascade. */
  function listCandidateSelectors(text: Element): string[] {
    const pageSelectors = pseudoElement ? [] : listColorSelectors(text).slice(0, 3);
    const scopedSelectors = listScopes(text).flatMap((scope) => pageSelectors.map((own) => `${scope} ${own}`));
    const selectors = [...pageSelectors, ...listSelectors(text), ...scopedSelectors, ...listScopes(text)].filter(
      (selector) => text.closest(rewriteSelector(selector)),
    );
    const uniqueSelector = listSelectors(text).at(-1) as string;
    const otherSelectors = selectors.filter(
      (selector) => selector !== uniqueSelector || pageSelectors.includes(selector),
    );
    return [...new Set([...otherSelectors.slice(0, MAX_TRIED_SELECTORS), uniqueSelector])];
  }

  /** Returns the texts that `rule` restyles, or undefined if it harms one or misses `text`. */
  function listRestyledTexts(rule: FixRule, text: Element): Element[] | undefined {
    const texts = [
      text,
      ...queryAll(`:is(${rule.selector}), :is(${rule.selector}) :not(script, style)`).filter(hasOwnText),
    ];
    for (const other of texts) getPaint(other);
    const deleteRule = insertRule(rule);
    const isAcceptable = texts.every(
      (other) => targetTexts.has(other) || !isHarmed(getPaint(text), getPaint(other), readPaint(other)),
    );
    const restyledTexts = isAcceptable
      ? texts.filter((other) => readPaint(other).inkKey !== getPaint(other).inkKey)
      : [];
    deleteRule();
    return restyledTexts[0] === text ? restyledTexts : undefined;
  }

  function planRule(
    text: Element,
    declarations: Declarations,
    target: ColorTarget,
    rejectedKeys: Set<string>,
  ): FixRule | undefined {
    const toSample = (element: Element): Sample => ({ text: element, basePaint: getPaint(element) });
    const importantEntries = Object.entries(declarations).map(([property, value]) => [property, `${value} !important`]);
    const selectors = listCandidateSelectors(text);
    for (const block of [declarations, Object.fromEntries(importantEntries)]) {
      for (const [index, selector] of selectors.entries()) {
        const rule = { selector, declarations: block };
        const key = JSON.stringify([rule, getPaint(text).inkKey, getPaint(text).backdropKey]);
        if (rejectedKeys.has(key) || readWithRule(rule, [text])[0]?.inkKey === getPaint(text).inkKey) continue;
        rejectedKeys.add(key);
        let texts = listRestyledTexts(rule, text);
        // The harmed text can be another instance in another state, such as the selected tab.
        if (!texts && index < MAX_GUARDED_SELECTORS) {
          const ownRule = addStateConditions(rule, [toSample(text)], target);
          texts = ownRule && ownRule.selector !== selector ? listRestyledTexts(ownRule, text) : undefined;
        }
        if (!texts) continue;
        // Texts at the same position in equal markup have the same states.
        const getContext = (other: Element): string => [other.localName, other.className, listScopes(other)].join();
        const samples = [text, ...new Map(texts.map((other) => [getContext(other), other])).values()].map(toSample);
        const guardedRule = addStateConditions(rule, samples.slice(0, MAX_SAMPLE_COUNT), target);
        if (!guardedRule || !listRestyledTexts(guardedRule, text)) continue;
        plans.set(JSON.stringify([guardedRule.selector + pseudoElement, block]), { target, samples });
        return {
          selector: guardedRule.selector + pseudoElement,
          declarations: block,
          restingSelector: selector.replace(/(?<![\\(]):(hover|focus[\w-]*)/g, ":where(*)"),
        };
      }
    }
    return undefined;
  }

  return {
    readPaints: (target) =>
      withState(target, () => target.selectors.map((selector) => queryAll(selector).map(readPaint)[0])),
    planRules: (target, declarations) =>
      withState(target, () => {
        const texts = target.selectors.flatMap(queryAll);
        paintCache.clear();
        targetTexts = new Set(texts);
        const inkKeys = texts.map((text) => getPaint(text).inkKey);
        const rejectedKeys = new Set<string>();
        const deleteCallbacks: (() => void)[] = [];
        const rules = texts.flatMap((text, index) => {
          const rule = getPaint(text).inkKey === inkKeys[index] && planRule(text, declarations, target, rejectedKeys);
          if (!rule) return [];
          deleteCallbacks.unshift(insertRule(rule));
          for (const element of queryAll(`:is(${rule.restingSelector}), :is(${rule.restingSelector}) *`))
            paintCache.delete(element);
          return [rule];
        });
        for (const deleteRule of deleteCallbacks) deleteRule();
        return rules;
      }),
    isRuleSafe: (rule) => {
      const plan = plans.get(JSON.stringify([rule.selector, rule.declarations]));
      if (!plan) return true;
      return withState(plan.target, () =>
        plan.samples.every(
          ({ text, basePaint }) => !isHarmed(basePaint, readPaint(text), readWithRule(rule, [text])[0] as TextPaint),
        ),
      );
    },
  };
}
