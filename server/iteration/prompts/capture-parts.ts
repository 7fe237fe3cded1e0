import type { Capture } from "../../../src/core/iteration/capture";
import type { Part } from "../../models/types";
import type { Renderer } from "../../render/types";
import { listFindings } from "../review/findings";

const MAX_LISTED_FINDINGS = 8;

/**
 * Builds the prompt parts for comparing a page with others: the screenshots in `capture` and its most severe findings.
 */
export async function buildCaptureParts(capture: Capture, renderer: Renderer): Promise<Part[]> {
  const findings = listFindings(capture.findings);
  const overflowLines =
    findings.length > MAX_LISTED_FINDINGS ? [`And ${findings.length - MAX_LISTED_FINDINGS} more.`] : [];
  const lines = [...findings.slice(0, MAX_LISTED_FINDINGS), ...overflowLines].map((line) => `\n- ${line}`);
  return [
    ...(await renderer.toModelParts(capture)),
    { text: `Faults measured in this page:${lines.join("") || " none."}` },
  ];
}
