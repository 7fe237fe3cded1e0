import { AppError } from "../../../src/core/errors";
import type { Capture } from "../../../src/core/iteration/capture";
import { buildCaptureParts } from "../../iteration/prompts/capture-parts";
import type { Part } from "../../models/types";
import { flattenOnBackground } from "../background";
import { loadPageWithFonts } from "../page/render";
import type { ModelStep } from "../text-model";
import { type Candidate, getCandidates, type VisualValue } from "./candidates";

/** A model cannot reliably distinguish more images or pages than this in one request. */
const MAX_VISUAL_COUNT = 64;
const MAX_LABEL_LENGTH = 300;

/** Returns the request parts of the references, then those of each candidate under the heading `<noun> <index>`. */
export async function buildCandidateParts(step: ModelStep, candidates: Candidate[], noun: string): Promise<Part[]> {
  const references = getCandidates(step.inputs.references).flatMap(({ visuals }) => visuals);
  const visualCount = references.length + candidates.flatMap(({ visuals }) => visuals).length;
  if (visualCount > MAX_VISUAL_COUNT) {
    throw new AppError(
      "limit",
      `A model accepts at most ${MAX_VISUAL_COUNT} images or pages at once, and received ${visualCount}. Send them in groups.`,
    );
  }
  const maxImageSize = visualCount <= 4 ? 1536 : visualCount <= 16 ? 1024 : 640;
  const hasDistinctLabels = new Set(candidates.map(({ label }) => label)).size > 1;

  async function buildSection(heading: string, visuals: VisualValue[]): Promise<Part[]> {
    return [
      { text: heading },
      ...(await Promise.all(visuals.map((visual) => toParts(step, visual, maxImageSize)))).flat(),
    ];
  }
  const sections = await Promise.all([
    ...references.map((visual) =>
      buildSection("A reference. It is only for comparison, and is not one to choose or score:", [visual]),
    ),
    ...candidates.map(({ index, label, visuals }) => {
      const labelSuffix =
        hasDistinctLabels && label && label.length <= MAX_LABEL_LENGTH ? `, made for ${JSON.stringify(label)}` : "";
      return buildSection(
        `${noun} ${index}${labelSuffix}${visuals.length > 1 ? `, a set of ${visuals.length}` : ""}:`,
        visuals,
      );
    }),
  ]);
  return sections.flat();
}

async function toParts(step: ModelStep, visual: VisualValue, maxImageSize: number): Promise<Part[]> {
  const { tools } = step;
  if (visual.type === "image") {
    const { image, background } = await flattenOnBackground(
      await tools.images.encodeForModel(visual.asset, maxImageSize),
    );
    const backgroundParts = background
      ? [{ text: `It has a transparent background, shown here as ${background}.` }]
      : [];
    return [...backgroundParts, { image }];
  }
  return buildCaptureParts(await captureCheckedPage(step, visual.asset), tools.renderer);
}

/** Captures the page `asset`, and completes any check that timed out. */
async function captureCheckedPage(step: ModelStep, asset: string): Promise<Capture> {
  const { renderer } = step.tools;
  const page = await loadPageWithFonts(step, asset);
  return renderer.completeChecks(page, await renderer.capture(page, step.signal), step.signal);
}
