import type { listCssRules } from "../../../render/in-page/css-rules";

/** Returns each width at which a media query starts or stops to match, which is a breakpoint or 1 px more. */
export function listIntervalStarts(listRules: typeof listCssRules, breakpoints: number[]): number[] {
  const queries = new Set(
    [...document.styleSheets, ...listRules()].flatMap((owner) => (owner as CSSMediaRule).media?.mediaText || []),
  );
  // A frame evaluates the queries at any width, without a layout of the page at that width.
  const frame = document.documentElement.appendChild(document.createElement("iframe"));
  function evaluateQueries(width: number): string {
    frame.style.cssText = `all: initial !important; position: fixed !important; width: ${width}px !important; height: ${innerHeight}px !important`;
    frame.getBoundingClientRect();
    return [...queries].map((query) => frame.contentWindow?.matchMedia(query).matches).join();
  }
  const candidates = new Set(breakpoints.flatMap((breakpoint) => [Math.floor(breakpoint), Math.floor(breakpoint) + 1]));
  const starts = [...candidates].filter((width) => evaluateQueries(width) !== evaluateQueries(width - 1));
  frame.remove();
  return starts;
}
