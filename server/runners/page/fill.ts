import { readFile } from "node:fs/promises";
import { AppError } from "../../../src/core/errors";
import { groupBy } from "../../../src/core/group-by";
import { type ImageValue, toJson } from "../../../src/core/values";
import type { NodeParams } from "../../../src/core/workflow/node-definition";
import type { StepDetails } from "../../../src/core/workflow/run";
import { type fill, UNUSED_FLAG_PREFIX } from "../../../src/nodes/page/fill";
import { isSampleImage } from "../../../src/templates";
import type { CompletedStep, Runner, RunnerServices } from "../../engine/runner";
import type { ImageFile } from "../../images/encode";
import { describeEnlargement } from "../../images/enlargement";
import type { DrawnImage } from "../../render/types";
import { loadPage } from "../../sites/site";
import { getInputValue, getInputValues } from "../inputs";
import { describeMissingFont } from "./render";

const MAX_LISTED_NAMES = 8;

/** A row is saved as one file with its photos inline, so a larger file is resized to `DOWNSCALED_SIZE` pixels. */
const MAX_IMAGE_BYTES = 6 * 1024 * 1024;
const DOWNSCALED_SIZE = 4096;

export async function readImageFile({ assets, images }: RunnerServices, { asset }: ImageValue): Promise<ImageFile> {
  const file = await images.toFile(asset);
  if (file.bytes.length <= MAX_IMAGE_BYTES) return file;
  const downscaleImage = (): Promise<Buffer> =>
    images.runOperation(async (openImage) => {
      const size = {
        width: DOWNSCALED_SIZE,
        height: DOWNSCALED_SIZE,
        fit: "inside",
        withoutEnlargement: true,
      } as const;
      const source = await openImage(asset);
      return (await source.createPipeline())
        .resize(size)
        .webp({ quality: 92, effort: 0, smartSubsample: true })
        .toBuffer();
    });
  return { bytes: await readFile(await assets.deriveFile(asset, "placed.webp", downscaleImage)), extension: "webp" };
}

/** A row's photo is identified by its size, because a one-file row does not contain its name. */
function describeEnlargedPhoto(image: ImageValue, drawnImages: DrawnImage[]): string[] {
  if (image.asset.endsWith(".svg")) return [];
  const uses = drawnImages.filter(({ width, height }) => width === image.width && height === image.height);
  return describeEnlargement(image, Math.max(...uses.map(({ scale }) => scale)), image.name);
}

export const runFill: Runner<typeof fill> = async (step) => {
  const { params, inputs, fonts, tools, signal } = step;
  const { fillPage } = await import("../../sites/fill/fill-page");
  const layout = await loadPage(tools.assets, getInputValue(step, "page", "page").asset);
  const data = toJson(inputs.input?.[0] ?? null);
  const { page, emptyNames, usedImages, unusedColumns, unusedImages, ...row } = await fillPage(layout, tools.assets, {
    data,
    images: getInputValues(step, "images", "image"),
    fonts,
    fontFamily: params.font,
    readImage: (image) => readImageFile(tools, image),
  });

  let { asset } = row;
  let check = await tools.renderer.checkLayout(page, params, signal);
  if (params.shrink && check.overflowingTexts.length > 0) {
    const { shrinkToFit } = await import("./shrink-to-fit");
    const fittedPage = await shrinkToFit(tools.renderer, page, data, params, signal);
    if (fittedPage) {
      asset = await fittedPage.site.toStandalone().save({ base: layout.site });
      check = await tools.renderer.checkLayout(fittedPage, params, signal);
    }
  }
  const { overflowingTexts, missingFonts, brokenImages, drawnImages, problems } = check;
  const errors = [...missingFonts.map(describeMissingFont), ...brokenImages];
  if (errors.length > 0) throw new AppError("invalid", errors.join(" "));
  const flags = [
    ...emptyNames.map((name) => `“${name}” is empty. If it is optional, write {{${name} ??}} in the layout.`),
    ...overflowingTexts.map((text) => `“${text}” overflows its container.`),
    ...usedImages.flatMap((image) => describeEnlargedPhoto(image, drawnImages)),
    ...problems,
  ];
  const details: StepDetails = {
    flags: flags.length > 0 ? flags : undefined,
    unused: {
      columns: unusedColumns,
      images: unusedImages.filter((image) => !isSampleImage(image)).map(({ name }) => name ?? "unnamed"),
    },
  };
  return { outputs: { output: { type: "page", asset } }, details };
};

/** Returns a flag that lists the columns or images that none of `rows` uses. */
function describeUnusedInputs(rows: StepDetails[], key: "columns" | "images"): string[] {
  const names = [...new Set(rows[0]?.unused?.[key])].filter((name) =>
    rows.every(({ unused }) => unused?.[key].includes(name)),
  );
  if (names.length === 0) return [];
  const listedNames = names.slice(0, MAX_LISTED_NAMES).map((name) => `“${name}”`);
  const remainder = names.length > listedNames.length ? ` and ${names.length - listedNames.length} more` : "";
  return [
    `${UNUSED_FLAG_PREFIX}the ${names.length > 1 ? key : key.slice(0, -1)} ${listedNames.join(", ")}${remainder}.`,
  ];
}

/** Flags each node's unused inputs once, on its first row, and clears such flags from reused results. */
runFill.finalizeSteps = (steps: CompletedStep<NodeParams<typeof fill>>[]): (StepDetails | undefined)[] => {
  const sortedSteps = steps.toSorted((a, b) => (a.step.identity.path.at(-1) ?? 0) - (b.step.identity.path.at(-1) ?? 0));
  const stepsByNode = groupBy(sortedSteps, ({ step }) => step.identity.nodeId);
  return steps.map((completedStep) => {
    const siblings = stepsByNode.get(completedStep.step.identity.nodeId) ?? [];
    const rows = completedStep === siblings[0] ? siblings.map(({ details }) => details) : [];
    const { flags: previousFlags = [] } = completedStep.details;
    const flags = [
      ...previousFlags.filter((flag) => !flag.startsWith(UNUSED_FLAG_PREFIX)),
      ...describeUnusedInputs(rows, "columns"),
      // A row that failed may be the one that uses an image.
      ...(completedStep.isNodeComplete ? describeUnusedInputs(rows, "images") : []),
    ];
    return flags.join() === previousFlags.join() ? undefined : { ...completedStep.details, flags };
  });
};
