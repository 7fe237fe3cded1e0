import type { Capture } from "../../src/core/iteration/capture";
import type { JobContext } from "../jobs/types";
import type { Renderer } from "../render/types";
import type { SitePage } from "../sites/site";
import { reportStage } from "./call-model";

/** Renders the page of a new card, and reports its first screen before the capture is complete. */
export function captureOutput(page: SitePage, renderer: Renderer, context: JobContext): Promise<Capture> {
  reportStage(context, "checking");
  return renderer.capture(page, context.signal, {
    onFirstScreen: (firstScreen) => context.reportProgress({ firstScreen }),
  });
}
