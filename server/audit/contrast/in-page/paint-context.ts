import type { ElementRegistry } from "./element-registry";

export interface Edges {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

/** What an element and its ancestors do to the text inside it. */
export interface PaintContext {
  style: CSSStyleDeclaration;
  /** The part of the viewport's coordinate space in which content is visible. */
  clip: Edges;
  /** The same for absolutely positioned descendants, which escape ancestors that are not positioned. */
  absoluteClip: Edges;
  opacity: number;
  /** True if a filter, a mask or a blend mode changes the text's color. */
  hasEffects: boolean;
  /** True for disabled controls, decoration, and text that is blurred or blinks. */
  isExempt: boolean;
  /** The backgrounds from the nearest opaque one upwards. */
  backgrounds: string;
  /** The element whose background is clipped to the text. */
  textBackgroundOwner?: Element;
}

/** Returns a memoized function, which is valid until the page's styles or layout change. */
export function createContextResolver(registry: ElementRegistry): (element: Element) => PaintContext {
  const DISABLED_SELECTOR = ':disabled, [aria-disabled="true"], .disabled, .is-disabled';
  const { clientWidth, clientHeight, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const pageClip = { left: 0, top: -scrollY, right: clientWidth, bottom: scrollHeight - scrollY };
  const viewportClip = { left: 0, top: 0, right: clientWidth, bottom: clientHeight };
  const contexts = new Map<Element, PaintContext>();

  const disabledLabels = [
    ...document.querySelectorAll(`:is(${DISABLED_SELECTOR}), :is(${DISABLED_SELECTOR}) input`),
  ].flatMap((control) => [...((control as HTMLInputElement).labels ?? []), ...(control.ariaLabelledByElements ?? [])]);
  const blinkingElements = document.getAnimations().flatMap((animation) => {
    const effect = animation.effect as KeyframeEffect;
    const isBlinking =
      effect.getComputedTiming().endTime === Number.POSITIVE_INFINITY &&
      !effect.pseudoElement &&
      effect.getKeyframes().some((keyframe) => "opacity" in keyframe || "color" in keyframe);
    return isBlinking ? [effect.target] : [];
  });
  const exemptElements = new Set([...disabledLabels, ...blinkingElements]);

  function applyOverflow(element: Element, style: CSSStyleDeclaration, clip: Edges): Edges {
    const isViewportOverflow = element === document.documentElement || element === document.body;
    if (style.overflow === "visible" || isViewportOverflow || /^(inline|contents)$/.test(style.display)) return clip;
    const box = element.getBoundingClientRect();
    const [xBox, yBox] = [style.overflowX === "visible" ? clip : box, style.overflowY === "visible" ? clip : box];
    return {
      left: Math.max(clip.left, xBox.left),
      right: Math.min(clip.right, xBox.right),
      top: Math.max(clip.top, yBox.top),
      bottom: Math.min(clip.bottom, yBox.bottom),
    };
  }

  function createContext(element: Element): PaintContext {
    const parentElement = registry.getParent(element);
    const parent = parentElement ? resolveContext(parentElement) : undefined;
    const style = getComputedStyle(element);
    const { position, filter, backgroundColor, backgroundImage } = style;
    // Inside a transformed ancestor, which is then its `offsetParent`, a fixed element is positioned like an absolute one.
    const isFixed = position === "fixed" && !(element as HTMLElement).offsetParent;
    const inheritedClip = /absolute|fixed/.test(position) ? parent?.absoluteClip : parent?.clip;
    const clip = applyOverflow(element, style, isFixed ? viewportClip : (inheritedClip ?? pageClip));
    const isOpaque = backgroundColor.startsWith("rgb(");
    const hasBackground = backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
    const background = hasBackground ? `${backgroundColor} ${backgroundImage.slice(-120)};` : "";
    return {
      style,
      clip,
      absoluteClip: position !== "static" || style.transform !== "none" ? clip : (parent?.absoluteClip ?? pageClip),
      opacity: Number(style.opacity) * (parent?.opacity ?? 1),
      hasEffects:
        parent?.hasEffects || filter !== "none" || style.mixBlendMode !== "normal" || style.maskImage !== "none",
      isExempt:
        parent?.isExempt ||
        /blur\((?!0px)/.test(filter) ||
        exemptElements.has(element) ||
        element.matches(`${DISABLED_SELECTOR}, [aria-hidden="true"], [inert], svg`),
      backgrounds: isOpaque ? background : background + (parent?.backgrounds ?? ""),
      textBackgroundOwner: style.backgroundClip.includes("text") ? element : parent?.textBackgroundOwner,
    };
  }

  function resolveContext(element: Element): PaintContext {
    const context = contexts.get(element) ?? createContext(element);
    contexts.set(element, context);
    return context;
  }
  return resolveContext;
}
