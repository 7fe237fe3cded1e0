import { AUDIT_WIDTHS } from "../../../src/core/audit";
import { DESKTOP, PHONE } from "../../../src/core/iteration/capture";

const TABLET_WIDTH = 820;
/** At these widths, every text is measured in pixels. */
const MAIN_WIDTHS: readonly number[] = [DESKTOP.width, PHONE.width, TABLET_WIDTH];
const MAX_INTERVALS = 10;

/** A width that is measured, and the inclusive range of widths with the same CSS rules for which it stands. */
export interface WidthSample {
  width: number;
  minWidth: number;
  maxWidth: number;
  /** The index in the order of measurement. The desktop is first, and the phone second. */
  rank: number;
  isMain: boolean;
}

/** Returns samples whose ranges cover the audit's widths. `intervalStarts` are the widths at which CSS rules change. */
export function planWidthSamples(intervalStarts: readonly number[]): WidthSample[] {
  const innerStarts = intervalStarts.filter((width) => width > AUDIT_WIDTHS.min && width <= AUDIT_WIDTHS.max);
  const edges = [...new Set([AUDIT_WIDTHS.min, ...innerStarts, AUDIT_WIDTHS.max + 1])].sort((a, b) => a - b);
  while (edges.length > MAX_INTERVALS + 1) {
    const lengths = edges.slice(1).map((edge, index) => edge - (edges[index] as number));
    // The narrowest interval joins a neighbor.
    edges.splice(Math.max(1, lengths.indexOf(Math.min(...lengths))), 1);
  }
  const samples = edges.slice(1).flatMap((end, intervalIndex) => {
    const start = edges[intervalIndex] as number;
    const mainWidths = MAIN_WIDTHS.filter((width) => width >= start && width < end).sort((a, b) => a - b);
    const widths = mainWidths.length > 0 ? mainWidths : [Math.floor((start + end - 1) / 2)];
    // Widths in the same interval divide it at the midpoints between them.
    const getStart = (index: number): number =>
      index === 0
        ? start
        : index === widths.length
          ? end
          : Math.ceil(((widths[index - 1] ?? 0) + (widths[index] ?? 0)) / 2);
    return widths.map((width, index) => ({
      width,
      minWidth: getStart(index),
      maxWidth: getStart(index + 1) - 1,
      isMain: mainWidths.length > 0,
    }));
  });
  const getOrder = (width: number): number => (MAIN_WIDTHS.includes(width) ? MAIN_WIDTHS.indexOf(width) : width);
  return samples.sort((a, b) => getOrder(a.width) - getOrder(b.width)).map((sample, rank) => ({ ...sample, rank }));
}
