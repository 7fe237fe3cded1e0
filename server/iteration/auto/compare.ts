import { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { Capture } from "../../../src/core/iteration/capture";
import type { Verdict } from "../../../src/core/iteration/chain";
import type { Settings } from "../../../src/core/iteration/settings";
import type { TaskContext } from "../../jobs/types";
import { createExcerpt } from "../../models/text-format";
import type { Part } from "../../models/types";
import { buildReferenceParts } from "../prompts/attachments";
import { buildCaptureParts } from "../prompts/capture-parts";
import { COMPARE_SYSTEM_PROMPT } from "../prompts/system-prompts";
import { appendContextBlocks, describeRequest, hasRequest, joinParagraphs } from "../prompts/user-prompts";
import { COMPARISON_FORMAT, WINNER_PATTERN } from "../review/vision-formats";
import { requestVisionReply } from "../review/vision-request";
import type { MediaServices } from "../write-page";

const MAX_EXPLANATION_LENGTH = 400;

/** A comparison that had no clear winner. */
type Tie = Pick<Verdict, "calls">;

/** Sends the two pages in both orders, because vision models are biased by position. Disagreement is a tie. */
export async function comparePages(
  bestCapture: Capture,
  candidateCapture: Capture,
  settings: Settings,
  media: Pick<MediaServices, "renderer" | "images">,
  task: TaskContext,
): Promise<Verdict | Tie> {
  const [bestParts, candidateParts, referenceParts] = await Promise.all([
    buildCaptureParts(bestCapture, media.renderer),
    buildCaptureParts(candidateCapture, media.renderer),
    buildReferenceParts(settings.images, media.images),
  ]);
  const requestComparison = (partsA: Part[], partsB: Part[]): ReturnType<typeof requestVisionReply> => {
    const parts = [
      { text: buildComparisonPrompt(settings) },
      ...referenceParts,
      buildHeading("A"),
      ...partsA,
      buildHeading("B"),
      ...partsB,
    ];
    return requestVisionReply(
      COMPARISON_FORMAT,
      { model: settings.vision_model, system: COMPARE_SYSTEM_PROMPT, parts },
      task,
    );
  };
  const replyPromises = [
    requestComparison(bestParts, candidateParts),
    requestComparison(candidateParts, bestParts),
  ] as const;
  // If one call fails, the other must still finish, so that its reply is journaled.
  await Promise.allSettled(replyPromises);
  const replies = await Promise.all(replyPromises);
  const calls = replies.flatMap(({ rejectedCalls, call }) => [...rejectedCalls, call]);

  const winnerLetters = replies.map(({ text }) => [...text.matchAll(WINNER_PATTERN)].at(-1)?.[1]).join("");
  if (winnerLetters !== "BA" && winnerLetters !== "AB") return { calls };
  const won = winnerLetters === "BA";
  const explanation = createExcerpt(
    replies[0].text.replace(WINNER_PATTERN, "").replaceAll("**", ""),
    MAX_EXPLANATION_LENGTH,
  );
  const reason = `The judge preferred ${won ? "it" : "the page before"} in both orders. ${explanation}`.trim();
  return { won, reason, calls };
}

export function breakTie({ calls }: Tie, bestScore: number | null, candidateScore: number | null): Verdict {
  if (bestScore === null || candidateScore === null)
    return { won: false, reason: "The judge had no clear preference, and gave no scores to decide by.", calls };
  const reason = `The judge had no clear preference, so the score decided: ${candidateScore}, against ${bestScore} before.`;
  return { won: candidateScore > bestScore, reason, calls };
}

/** The heading starts with line breaks, because some providers concatenate text parts without a separator. */
function buildHeading(letter: string): Part {
  return { text: `\n\n## Version ${letter}\n` };
}

function buildComparisonPrompt(settings: Settings): string {
  const substitution = new AssetSubstitution();
  const { overall_goal, code_instructions, vision_instructions } = settings;
  const instructions = joinParagraphs(code_instructions, vision_instructions);
  const text = joinParagraphs(
    `Goal: ${overall_goal.trim() || "none was given, so judge by the purpose that the page evidently has."}`,
    instructions && `The designer's standing instructions:\n${instructions}`,
    hasRequest(settings) && `The designer's request:\n${describeRequest(settings)}`,
  );
  return appendContextBlocks(substitution.substituteAssets(text), settings, substitution);
}
