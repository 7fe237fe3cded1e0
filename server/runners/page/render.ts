import type { render } from "../../../src/nodes/page/render";
import type { Runner, StepContext } from "../../engine/runner";
import type { RenderWarnings } from "../../render/types";
import { loadPage, type SitePage } from "../../sites/site";
import { addWorkflowFonts } from "../../sites/workflow-fonts";
import { getInputValue } from "../inputs";

export const runRender: Runner<typeof render> = async (step) => {
  const { params, tools, signal } = step;
  const page = getInputValue(step, "page", "page");
  const sitePage = await loadPageWithFonts(step, page.asset);
  const { asset, width, height, ...warnings } = await tools.renderer.takeScreenshot(sitePage, params, signal);
  const flags = describeRenderWarnings(warnings);
  return {
    outputs: { output: { type: "image", asset, width, height, name: page.name?.replace(/\.\w+$/, ".png") } },
    details: flags.length > 0 ? { flags } : undefined,
  };
};

/** Loads the page at `path` of `asset`, or else its entry page, with the workflow fonts that it names. */
export async function loadPageWithFonts(
  { fonts, tools }: StepContext<unknown>,
  asset: string,
  path = "",
): Promise<SitePage> {
  return addWorkflowFonts(await loadPage(tools.assets, asset, path || undefined), fonts);
}

export function describeRenderWarnings({ problems, missingFonts }: RenderWarnings): string[] {
  return [...problems, ...missingFonts.map(describeMissingFont)];
}

export function describeMissingFont(family: string): string {
  return `The font “${family}” is neither in the workflow nor on this computer. Drop its file on the canvas, or change the layout's font.`;
}
