import { groupBy } from "../../../src/core/group-by";
import type { RemoteHandle } from "../../render/browser/remote-call";
import type { Tab } from "../../render/browser/tab";
import { buildSelector } from "../../render/in-page/selector";
import { yieldIfDue } from "../../sites/css/yielder";
import { createElementRegistry, type ElementRegistry } from "./in-page/element-registry";
import { listTexts, type PageText } from "./in-page/list-texts";
import { createContextResolver } from "./in-page/paint-context";
import { createTextPainter, type TextPainter } from "./in-page/text-painter";
import { getColorDistance, type Judgement, judgeText } from "./judge-text";
import { capturePixels, type ReadPixel } from "./page-pixels";

/** The channel difference within which a background is taken to be another part of the same photo or gradient. */
const SIMILAR_BACKGROUND_DISTANCE = 24;
/** A text whose ratio is this many times the required one passes wherever its photo or gradient moves to. */
const SAFE_RATIO_FACTOR = 2;

const MAX_UNSAMPLED_TEXTS = 1_000;
const SAMPLE_SIZE = 10;

export interface Measurement extends Judgement {
  text: PageText;
}

export function isFailing({ ratio, text }: Measurement): boolean {
  return ratio < text.requiredRatio;
}

/** Identifies an element together with its styles. */
export function getTextKey({ id, styleKey }: PageText): string {
  return `${id}|${styleKey}`;
}

/**
 * Measures the contrast of the texts in one loaded document. One screenshot without glyphs gives the backgrounds. For the
 * texts that may fail, two more show whether they are covered, and which color they have after opacity and filters.
 */
export class ContrastMeter {
  /** The last result for each state and text key, with the estimate that led to it. */
  private readonly results = new Map<string, { estimate: Judgement; judgement: Judgement }>();

  private constructor(
    private readonly tab: Tab,
    readonly registry: RemoteHandle<ElementRegistry>,
    private readonly painter: RemoteHandle<TextPainter>,
  ) {}

  static async create(tab: Tab): Promise<ContrastMeter> {
    const registry = await tab.evaluateHandle(createElementRegistry, buildSelector);
    return new ContrastMeter(tab, registry, await tab.evaluateHandle(createTextPainter, registry));
  }

  listTexts(rootIds?: number[]): Promise<PageText[]> {
    return this.tab.callFunction(listTexts, this.registry, createContextResolver, rootIds ?? null);
  }

  getSelectors(ids: number[]): Promise<string[]> {
    return this.tab.callFunction(
      (registry: ElementRegistry, elementIds: number[]) => elementIds.map(registry.getSelector),
      this.registry,
      ids,
    );
  }

  /** Like `measureTexts`, but a text that had the same styles keeps its result, unless that depends on its position. */
  async measureChanged(texts: PageText[], stateKey = ""): Promise<Measurement[]> {
    const getStableResult = (text: PageText): Measurement[] => {
      const judgement = this.results.get(`${stateKey}|${getTextKey(text)}`)?.judgement;
      const isStable = judgement && (judgement.isSolid || judgement.ratio >= text.requiredRatio * SAFE_RATIO_FACTOR);
      return isStable ? [{ ...judgement, text }] : [];
    };
    const unchanged = texts.flatMap(getStableResult);
    return [
      ...unchanged,
      ...(await this.measureTexts(
        texts.filter((text) => getStableResult(text).length === 0),
        stateKey,
      )),
    ];
  }

  /** `texts` must be listed in the current layout, and `stateKey` names its state. Covered texts have no measurement. */
  async measureTexts(texts: PageText[], stateKey = ""): Promise<Measurement[]> {
    if (texts.length <= MAX_UNSAMPLED_TEXTS) return this.measureEach(texts, stateKey);
    // The rows of a long table or list repeat, so those that follow alike ones on a plain color share their result.
    const groups = [...groupBy(texts, ({ signature, styleKey }) => signature + styleKey).values()];
    const measurements = await this.measureEach(
      groups.flatMap((group) => group.slice(0, SAMPLE_SIZE)),
      stateKey,
    );
    const measurementsByText = new Map(measurements.map((measurement) => [measurement.text, measurement]));
    const remainingTexts: PageText[] = [];
    for (const group of groups) {
      const samples = group.slice(0, SAMPLE_SIZE).map((text) => measurementsByText.get(text));
      const [first] = samples;
      const isUniform = first && samples.every((sample) => sample?.isSolid && sample.background === first.background);
      for (const text of group.slice(SAMPLE_SIZE)) {
        if (isUniform) measurements.push({ ...first, text });
        else remainingTexts.push(text);
      }
    }
    return [...measurements, ...(await this.measureEach(remainingTexts, stateKey))];
  }

  private async measureEach(texts: PageText[], stateKey: string): Promise<Measurement[]> {
    if (texts.length === 0) return [];
    const ownerIds = texts.flatMap(({ backgroundOwnerId }) => backgroundOwnerId ?? []);
    await this.tab.callFunction(
      (painter: TextPainter, ids: number[]) => painter.hideGlyphs(ids),
      this.painter,
      ownerIds,
    );
    const readBackground = await this.captureBackgrounds(texts);
    const entries: { text: PageText; estimate: Judgement; judgement?: Judgement }[] = [];
    for (const text of texts) {
      const estimate = judgeText(text, readBackground);
      if (estimate) entries.push({ text, estimate, judgement: this.resolveWithoutProbes(text, estimate, stateKey) });
      await yieldIfDue();
    }
    const suspects = entries.filter(({ judgement }) => !judgement);
    if (suspects.length > 0) {
      const suspectTexts = suspects.map(({ text }) => text);
      const readBlack = await this.captureFilled(suspectTexts, "#000");
      const readWhite = await this.captureFilled(suspectTexts, "#fff");
      for (const entry of suspects) {
        entry.judgement = judgeText(entry.text, readBackground, { readBlack, readWhite });
        await yieldIfDue();
      }
    }
    await this.tab.callFunction((painter: TextPainter) => painter.restore(), this.painter);
    return entries.flatMap(({ text, estimate, judgement }) => {
      if (!judgement) return [];
      this.results.set(`${stateKey}|${getTextKey(text)}`, { estimate, judgement });
      return [{ ...judgement, text }];
    });
  }

  private resolveWithoutProbes(text: PageText, estimate: Judgement, stateKey: string): Judgement | undefined {
    if (text.opacity === 1 && !text.hasEffects && estimate.ratio >= text.requiredRatio) return estimate;
    const previous = this.results.get(`${stateKey}|${getTextKey(text)}`);
    if (!previous) return undefined;
    const distance = getColorDistance(previous.estimate.background, estimate.background);
    if (distance === 0 && estimate.isSolid && previous.estimate.isSolid) return previous.judgement;
    // The probes have confirmed this text's estimate before, and nothing has covered the text since.
    const isEstimateExact =
      previous.estimate.ratio < text.requiredRatio && previous.judgement.ratio === previous.estimate.ratio;
    return isEstimateExact && distance <= SIMILAR_BACKGROUND_DISTANCE ? estimate : undefined;
  }

  /** A new state or width can request a background image, which the screenshot must include. */
  private async captureBackgrounds(texts: PageText[]): Promise<ReadPixel> {
    const { recorder } = this.tab;
    const requestCount = recorder.requestedUrlPaths.size;
    await recorder.waitForNetworkIdle();
    const readPixel = await this.captureTexts(texts);
    const hasLateRequest = (await recorder.waitForNetworkIdle()) || recorder.requestedUrlPaths.size > requestCount;
    return hasLateRequest ? this.captureTexts(texts) : readPixel;
  }

  private captureTexts(texts: PageText[]): Promise<ReadPixel> {
    return capturePixels(
      this.tab,
      texts.flatMap(({ strips }) => strips),
    );
  }

  private async captureFilled(texts: PageText[], color: string): Promise<ReadPixel> {
    await this.tab.callFunction(
      (painter: TextPainter, ids: number[], fillColor: string) => painter.fillLines(ids, fillColor),
      this.painter,
      texts.map(({ id }) => id),
      color,
    );
    return this.captureTexts(texts);
  }
}
