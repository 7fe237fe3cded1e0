import { isDeepStrictEqual } from "node:util";
import type { beforeAfter } from "../../../src/nodes/page/before-after";
import type { Runner } from "../../engine/runner";
import { toHex } from "../../images/color";
import { COMPARISON_VIEWPORT, type ComparisonSide, drawComparison } from "../../images/mockup/comparison";
import { createScreenContent } from "../../images/mockup/screen-content";
import { decodeImage } from "../../images/sharp";
import { chooseTypeface } from "../../images/text/typeface";
import { captureFirstScreen } from "../../render/capture/screens";
import { getInputValue, getInputValues } from "../inputs";
import { describeRenderWarnings, loadPageWithFonts } from "./render";

export const runBeforeAfter: Runner<typeof beforeAfter> = async (step) => {
  const { params, tools, signal } = step;
  const { asset } = getInputValue(step, "page", "page");
  const earlierAsset = getInputValues(step, "before", "page")[0]?.asset ?? params.earlier?.asset;
  const flags = new Set<string>();

  async function captureSide(pageAsset: string, label: string, isWireframe = false): Promise<ComparisonSide> {
    const page = await loadPageWithFonts(step, pageAsset, params.path);
    const { png, ...warnings } = await tools.renderer.runInTab(
      page,
      (tab) => captureFirstScreen(tab, page, COMPARISON_VIEWPORT, { isWireframe }),
      signal,
    );
    for (const flag of describeRenderWarnings(warnings)) flags.add(flag);
    return { content: await createScreenContent(decodeImage(png), COMPARISON_VIEWPORT), label };
  }

  // A wireframe is not an earlier version, so its default labels do not claim that it is.
  const [beforeLabel, afterLabel] = earlierAsset ? ["Before", "After"] : ["Wireframe", "Final design"];
  const sides = await Promise.all([
    captureSide(earlierAsset ?? asset, params.beforeLabel.trim() || beforeLabel, !earlierAsset),
    captureSide(asset, params.afterLabel.trim() || afterLabel),
  ]);
  if (isDeepStrictEqual(sides[0].content.pixels, sides[1].content.pixels))
    flags.add("The two versions have the same first screen.");
  const style = {
    finish: params.finish,
    address: params.address.trim(),
    background: params.background && toHex(params.background),
    typeface: await chooseTypeface(tools.assets, [], { weight: 450 }),
    labelTypeface: await chooseTypeface(tools.assets, [], { weight: 600 }),
  };
  const output = await tools.images.createImage(() => drawComparison(sides, style), signal);
  return { outputs: { output }, details: flags.size > 0 ? { flags: [...flags] } : undefined };
};
