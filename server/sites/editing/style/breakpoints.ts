import { DESKTOP } from "../../../../src/core/iteration/capture";

const [MIN_WIDTH, MAX_WIDTH] = [320, 2560];
const ROOT_FONT_SIZE = 16;
/** A container query depends on the layout, so its breakpoints cannot be calculated. */
const CONTAINER_BREAKPOINTS = [480, 768, 1024, 1440];

/** Returns each width after which `query` can change its result. */
function listBreakpoints(query: string): number[] {
  if (query === "container") return CONTAINER_BREAKPOINTS;
  return [...query.matchAll(/\([^()]*\)/g)].flatMap(([feature]) => {
    if (/orientation/.test(feature)) return DESKTOP.height;
    if (!/width/.test(feature)) return [];
    return [...feature.matchAll(/([\d.]+)(px|r?em)/g)].flatMap(([, number, unit]) => {
      const width = Number(number) * (unit === "px" ? 1 : ROOT_FONT_SIZE);
      const [inclusiveEnd, exclusiveEnd] = [Math.floor(width), Math.ceil(width) - 1];
      return /max-/.test(feature) ? inclusiveEnd : /min-/.test(feature) ? exclusiveEnd : [inclusiveEnd, exclusiveEnd];
    });
  });
}

/** Returns one width for each range in which `queries` and `maxWidth` have constant results. `width` is the first. */
export function sampleWidths(queries: readonly string[], width: number, maxWidth?: number): number[] {
  const breakpoints = [...new Set(queries.flatMap(listBreakpoints))].filter(
    (breakpoint) => breakpoint >= MIN_WIDTH && breakpoint < MAX_WIDTH,
  );
  const rangeEnds = [...new Set([...breakpoints, ...(maxWidth ? [maxWidth] : [])])].sort((a, b) => a - b);
  const samples = [...rangeEnds, (rangeEnds.at(-1) ?? 0) + 1];
  const ownIndex = rangeEnds.filter((rangeEnd) => rangeEnd < width).length;
  return [width, ...samples.toSpliced(ownIndex, 1)];
}
