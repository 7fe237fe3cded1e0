import { AUDIT_WIDTHS } from "../../../src/core/audit";
import type { Measurement } from "./in-page/inspector";

/** Layouts change faster at narrow widths, so the samples are closer there. */
const GRID_WIDTHS = [
  320, 340, 360, 390, 430, 480, 540, 600, 660, 720, 780, 840, 900, 960, 1024, 1100, 1180, 1280, 1440, 1600, 1760, 1920,
];

/** Returns the widths of the first pass in descending order: a grid, and both sides of each of `breakpoints`. */
export function listInitialWidths(breakpoints: readonly number[]): number[] {
  // A query may include or exclude its own value, so the change is on either side of it.
  const sides = breakpoints.flatMap((breakpoint) => [
    Math.ceil(breakpoint) - 1,
    Math.round(breakpoint),
    Math.floor(breakpoint) + 1,
  ]);
  return [...new Set([...GRID_WIDTHS, ...sides])]
    .filter((width) => width >= AUDIT_WIDTHS.min && width <= AUDIT_WIDTHS.max)
    .sort((a, b) => b - a);
}

export interface CauseRange {
  causeId: number;
  minWidth: number;
  maxWidth: number;
  /** The sampled width at which the problem is most severe. */
  peakWidth: number;
  peakSeverity: number;
}

/** The measurements of a page by width. */
export class WidthSamples {
  private readonly measurements = new Map<number, Measurement>();

  constructor(private readonly measureLayout: (width: number) => Promise<Measurement>) {}

  async add(width: number): Promise<void> {
    this.measurements.set(width, await this.measureLayout(width));
  }

  /** Bisects each gap between samples for which `isUnresolved` holds, with at most `maxSampleCount` new samples. */
  async bisect(
    isUnresolved: (narrow: Measurement, wide: Measurement, gapPx: number) => boolean,
    maxSampleCount = Number.POSITIVE_INFINITY,
  ): Promise<void> {
    for (let sampleCount = 0; sampleCount < maxSampleCount; sampleCount++) {
      const entries = this.listEntries();
      const index = entries.findIndex(([width, measurement], index) => {
        const next = entries[index + 1];
        return next && next[0] - width > 1 && isUnresolved(measurement, next[1], next[0] - width);
      });
      const [narrow, wide] = [entries[index], entries[index + 1]];
      if (!narrow || !wide) return;
      await this.add(Math.floor((narrow[0] + wide[0]) / 2));
    }
  }

  /** Returns each run of consecutive samples in which a cause is present. */
  listRanges(): CauseRange[] {
    const ranges: CauseRange[] = [];
    let openRanges = new Map<number, CauseRange>();
    for (const [width, { severities }] of this.listEntries()) {
      const previousRanges = openRanges;
      openRanges = new Map();
      for (const [key, severity] of Object.entries(severities)) {
        const causeId = Number(key);
        const range = previousRanges.get(causeId) ?? {
          causeId,
          minWidth: width,
          maxWidth: width,
          peakWidth: width,
          peakSeverity: severity,
        };
        if (range.minWidth === width) ranges.push(range);
        if (severity > range.peakSeverity) [range.peakWidth, range.peakSeverity] = [width, severity];
        range.maxWidth = width;
        openRanges.set(causeId, range);
      }
    }
    return ranges;
  }

  private listEntries(): [number, Measurement][] {
    return [...this.measurements].sort(([a], [b]) => a - b);
  }
}
