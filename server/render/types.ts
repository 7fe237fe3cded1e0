import type { Page } from "playwright";
import type { Audit } from "../../src/core/audit";
import type { BrowserStatus } from "../../src/core/browser";
import type { Capture, Finding, Screenshot } from "../../src/core/iteration/capture";
import type { Viewport } from "../../src/core/iteration/viewport";
import type { Part } from "../models/types";
import type { Tab } from "./browser/tab";

/** The files that a page can load. */
export interface ServedSite {
  /** A file's `asset` changes whenever its content does. */
  files: ReadonlyMap<string, { asset: string }>;
  /** Returns the path of the file that a request for the percent-encoded `urlPath` gets. */
  findPath(urlPath: string): string | undefined;
  /** Returns a file or a redirect, or undefined for status 404. Rejects if the file's asset is damaged. */
  serve(
    urlPath: string,
  ): Promise<{ path: string; body: Buffer; contentType: string } | { location: string } | undefined>;
}

/** A page and the files that it can load, as a static web server would serve them. */
export interface ServedPage {
  html: string;
  /** The path of `html` within `site`. Without it, the page is served at the root. */
  path?: string;
  site?: ServedSite;
  /**
   * Replaces the navigation to `html`, for a page on the web. `navigate` responds to the tab's requests itself, so the
   * tab is new and is not reused. `onStable` runs at the end of `Tab.loadPage`.
   */
  live?: { navigate(page: Page): Promise<void>; onStable(tab: Tab): Promise<void> };
}

/** A string is the HTML of a page that has no other files. */
export type PageInput = ServedPage | string;

export interface Size {
  /** Defaults to the page's intrinsic width, such as that of an SVG, or else to the desktop width. */
  width?: number;
  /** Defaults to the full page height. */
  height?: number;
}

export interface ScreenshotOptions extends Size {
  scale: number;
  /** If `height` is undefined, captures one viewport instead of the full page. */
  firstScreen?: boolean;
}

export interface CaptureOptions {
  /**
   * Receives a stored JPEG of the first desktop viewport, before the full screenshots and the audit. It is called again
   * if the capture is retried, and never after the capture has settled. The page can still fail or prove blank.
   */
  onFirstScreen?(screenshot: Screenshot): void;
}

/** Resources that were unavailable when a page was rendered. */
export interface RenderWarnings {
  /** First-choice font families that are neither embedded in the page nor installed. */
  missingFonts: string[];
  /** Messages for failed requests, uncaught errors and missing glyphs. */
  problems: string[];
}

/** An image's natural size, and the scale at which the page draws it. */
export interface DrawnImage {
  width: number;
  height: number;
  scale: number;
}

/** The defects that a screenshot of a layout would have. */
export interface LayoutCheck extends RenderWarnings {
  /** The first characters of each text that is clipped or overflows its box. */
  overflowingTexts: string[];
  /** One message for each image that failed to load or decode. */
  brokenImages: string[];
  drawnImages: DrawnImage[];
}

export interface AuditOutput extends Audit {
  /** The site paths that the page requested at any width and in any state, found or not. */
  loadedPaths: string[];
  /** By index in `findings`: a JPEG of each of the most severe, at its width and in its state. */
  crops: Map<number, Buffer>;
}

/** One version of a page. `selectors` is parallel to that of the other version. */
export interface ComparedPage {
  page: ServedPage;
  selectors: string[];
}

export interface ElementDifference {
  /** The index of the selector. */
  index: number;
  element: string;
  property: string;
  before: string;
  after: string;
  /** The first screen and state in which it differs, such as `on hover`. Empty for a desktop at rest. */
  condition: string;
}

export interface ElementTarget extends Viewport {
  selector: string;
}

/** The declarations of one CSS rule that take effect on an element. */
export interface WinningRule {
  /** Empty for a `style` attribute. */
  selector: string;
  /** The stylesheet's URL path, or its URL if it is on another origin. Empty if the rule is in the page itself. */
  source: string;
  media: string;
  isInherited: boolean;
  declarations: string[];
}

export interface ElementInspection {
  /** In CSS pixels from the top left corner of the page. */
  box: { x: number; y: number; width: number; height: number };
  /** Highest precedence first. */
  rules: WinningRule[];
  /** A PNG of the element and its surroundings. Undefined if the element has no area. */
  crop?: Buffer;
}

export interface FindingInspection extends ElementInspection {
  /** The viewport width of the inspection. */
  width: number;
  /** The own rules of the finding's related element, or else of its element's parent. */
  relatedRules: WinningRule[];
}

export interface FixOptions {
  /** Limits the repairs to these findings. */
  selection?: readonly Finding[];
  /** Returns the audit of the page with `html`. Without it, each audit is run and not stored. */
  auditHtml?(html: string): Promise<Audit>;
}

export interface FixResult {
  html: string;
  /** One sentence for each thing that was fixed. */
  changes: string[];
  /** A sentence about the findings that are left, or an empty string. */
  remainder: string;
  /** Why an audit did not finish. The repairs that it was to verify are not in `html`. */
  unfinishedReason?: string;
}

/** Renders pages in one shared browser. Every returned `Screenshot` is already stored as an asset. */
export interface Renderer {
  /** Returns desktop and phone screenshots, console logs and measured findings. */
  capture(page: PageInput, signal: AbortSignal, options?: CaptureOptions): Promise<Capture>;
  /**
   * Returns `capture` if its checks are complete. Otherwise checks all of `page` again, with a long timeout, and returns
   * `capture` with those findings, which can still include a `not-checked` one.
   */
  completeChecks(page: PageInput, capture: Capture, signal: AbortSignal): Promise<Capture>;
  /**
   * Checks `page` at every width and in every state, and pauses while other pages render. A check that does not finish
   * is listed in `skipped`. Use `AuditService`, which stores the result.
   */
  audit(page: ServedPage, signal: AbortSignal): Promise<AuditOutput>;
  /** Stores one screenshot with a transparent default background. */
  takeScreenshot(
    page: PageInput,
    options: ScreenshotOptions,
    signal: AbortSignal,
  ): Promise<Screenshot & RenderWarnings>;
  /** Returns a PNG screenshot with a white default background, without storing it. */
  renderImage(page: PageInput, options: ScreenshotOptions, signal: AbortSignal, timeoutMs?: number): Promise<Buffer>;
  /** Returns a full-page PNG of `page` in `viewport`, without storing it. */
  captureViewport(page: ServedPage, viewport: Viewport, signal: AbortSignal): Promise<Buffer>;
  /** Draws an SVG as an image stretched to `size`. `missingFonts` lists the families that were substituted. */
  rasterizeSvg(
    markup: string,
    size: { width: number; height: number },
    signal: AbortSignal,
  ): Promise<{ png: Buffer; missingFonts: string[] }>;
  checkLayout(page: PageInput, size: Size, signal: AbortSignal): Promise<LayoutCheck>;
  /** Returns one entry for each of `targets`, which is undefined if its selector matches no element. */
  inspectElements(
    page: ServedPage,
    targets: readonly ElementTarget[],
    signal: AbortSignal,
  ): Promise<(ElementInspection | undefined)[]>;
  /** Returns how the selected elements differ between two versions of a page, at all widths and in all states. */
  compareElements(before: ComparedPage, after: ComparedPage, signal: AbortSignal): Promise<ElementDifference[]>;
  /** Like `inspectElements`, at each finding's width and in its state. The crops are JPEGs. */
  inspectFindings(
    page: ServedPage,
    findings: readonly Finding[],
    signal: AbortSignal,
  ): Promise<(FindingInspection | undefined)[]>;
  /** Runs `job`, which loads `page` itself. Without `page`, the tab is new and is not reused. */
  runInTab<Result>(
    page: ServedPage | undefined,
    job: (tab: Tab) => Promise<Result>,
    signal: AbortSignal,
    timeoutMs?: number,
  ): Promise<Result>;
  printPdf(page: PageInput, signal: AbortSignal): Promise<Buffer>;
  /** Converts `capture` to labeled image tiles within the providers' size limits, with notes on omitted ranges. */
  toModelParts(capture: Capture): Promise<Part[]>;
  /** Applies `builtin:fix` to the HTML of `page`. */
  fixFindings(page: PageInput, signal: AbortSignal, options?: FixOptions): Promise<FixResult>;
  /** Launches the browser and opens tabs in the background, before an expected render. */
  warmUp(): void;
  getStatus(): BrowserStatus;
  onStatusChange(listener: () => void): void;
  close(): Promise<void>;
}
