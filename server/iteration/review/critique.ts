import type { Audit } from "../../../src/core/audit";
import { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { Capture } from "../../../src/core/iteration/capture";
import { describeFindings } from "../../../src/core/iteration/describe-finding";
import { selectFixableFindings } from "../../../src/core/iteration/network-findings";
import type { Review } from "../../../src/core/iteration/record";
import type { Attachment, Settings } from "../../../src/core/iteration/settings";
import { BUILTIN_AUDIT, NO_SPEND } from "../../../src/core/models";
import type { TaskContext } from "../../jobs/types";
import type { SitePage } from "../../sites/site";
import type { ReviewResult } from "../../storage/repositories/reviews";
import { sumCallSpend } from "../call-model";
import { buildReferenceParts } from "../prompts/attachments";
import { getMeasurements, listAuditLines } from "../prompts/finding-parts";
import { VISION_SYSTEM_PROMPT } from "../prompts/system-prompts";
import { buildVisionPrompt } from "../prompts/user-prompts";
import { parseReview } from "../reply/parse-review";
import type { MediaServices } from "../write-page";
import { listKeyFindings } from "./findings";
import { buildRequestCheckParts, extractRequestCheck, type ReviewedRequest } from "./request-check";
import { CRITIQUE_FORMAT } from "./vision-formats";
import { requestVisionReply } from "./vision-request";

/** A critique request without its screenshots. Its JSON is hashed into stored keys, so its fields must not change. */
export interface CritiqueRequest {
  model: string;
  prompt: string;
  references: Attachment[];
}

/** The page and the settings of one critique. */
export interface CritiqueSubject {
  page: SitePage;
  capture: Capture;
  settings: Settings;
}

/** A review is reused for an equal screenshot, which can outlast a finding at another width or in another state. */
const AUDIT_INSTRUCTION =
  "\nThe designer and whoever changes the code also get the measured findings. Make a point of one only where its remedy is a decision of design.";

/** By default it returns the request for a key, which has none of the audit's findings. */
export function buildCritiqueRequest(
  { page: { html }, capture, settings }: CritiqueSubject,
  findingLines = listKeyFindings(capture),
): CritiqueRequest {
  const model = settings.vision_model;
  if (model === BUILTIN_AUDIT) return { model, prompt: "", references: [] };
  const tokens = new AssetSubstitution();
  const page = settings.vision_template.includes("{html_input}") ? tokens.substituteAssets(html) : "";
  const prompt = buildVisionPrompt(settings, { page, capture, findingLines, critique: "", tokens });
  return { model, prompt, references: settings.images.filter(({ use }) => use === "follow") };
}

/** Has the vision model critique `subject`, with its audit if that is ready. Transitions and reviews both use it. */
export async function requestCritique(
  subject: CritiqueSubject,
  reviewedRequest: ReviewedRequest | undefined,
  { renderer, images, assets, audits }: MediaServices,
  task: TaskContext,
): Promise<ReviewResult> {
  const { page, capture, settings } = subject;
  const { model, prompt: keyPrompt, references } = buildCritiqueRequest(subject);
  const [screenshotParts, ...otherParts] = await Promise.all([
    renderer.toModelParts(capture),
    buildReferenceParts(references, images),
    reviewedRequest ? buildRequestCheckParts(reviewedRequest, capture, assets) : [],
  ]);
  const { lines, cropParts } = getMeasurements(audits, page, capture);
  const hasCrops = cropParts.length > 0 && settings.vision_template.includes("{findings}");
  const auditParts = hasCrops ? [...cropParts, { text: AUDIT_INSTRUCTION }] : [];
  const { prompt } = buildCritiqueRequest(subject, lines);
  const parts = [{ text: prompt }, ...screenshotParts, ...auditParts, ...otherParts.flat()];
  const keyParts = [{ text: keyPrompt }, ...screenshotParts, ...otherParts.flat()];
  const request = { model, system: VISION_SYSTEM_PROMPT, parts };
  const { text, call, rejectedCalls } = await requestVisionReply(CRITIQUE_FORMAT, request, task, keyParts);
  const spend = sumCallSpend([...rejectedCalls, call]);
  const { critique = text, check } = reviewedRequest ? extractRequestCheck(text, reviewedRequest.settings) : {};
  return {
    review: { model, ...parseReview(critique), ...(check && { request_check: check }), spend },
    call,
    rejectedCalls,
  };
}

/** The text is part of journal keys, so it must not change. */
export function formatAuditCritique(findingLines: readonly string[], notes: readonly string[]): string {
  return [
    "Measured in the browser. No AI is involved, so nothing here judges the design.",
    findingLines.length === 0
      ? "Nothing was found wrong with contrast, phone layout, accessibility, images or scripts."
      : findingLines.map((point, index) => `${index + 1}. ${point}`).join("\n"),
    ...notes,
  ].join("\n\n");
}

/** Creates the review of the built-in vision model from the page's audit. */
export function createAuditReview(audit: Audit, { notes }: Capture): Review {
  const critique = formatAuditCritique(listAuditLines(audit), notes);
  // The designer can add each of `points` to a request, so it has only what an edit can fix.
  const points = describeFindings(selectFixableFindings(audit.findings));
  return { model: BUILTIN_AUDIT, critique, points, rubric: null, score: null, spend: NO_SPEND };
}
