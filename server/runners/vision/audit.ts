import { AppError } from "../../../src/core/errors";
import { formatCount } from "../../../src/core/format";
import { decodeImage } from "../../images/sharp";
import { flattenOnBackground } from "../background";
import { loadPageWithFonts } from "../page/render";
import type { ModelStep } from "../text-model";
import type { Assessment, Candidate, VisualValue } from "./candidates";
import { measureImage, SAMPLE_SIZE } from "./measures";

const METHOD_DESCRIPTIONS = {
  image: "The score is the mean of four measures: contrast, clarity at 16 px, balance and colour range.",
  page: "Each measured finding takes 5% off a score that starts at 100.",
};

type VisualAssessment = Omit<Assessment, "index">;

/** Ranks a Judge's candidates for `builtin:audit` by measurement. It ignores the prompt and the references. */
export async function rankWithoutModel(
  step: ModelStep,
  candidates: Candidate[],
): Promise<{ ranking: Assessment[]; reasoning: string; flags: string[] }> {
  const [type = "image", otherType] = new Set(
    candidates.flatMap(({ visuals }) => visuals.map((visual) => visual.type)),
  );
  if (otherType) {
    throw new AppError(
      "invalid",
      "builtin:audit measures images and pages differently, so it cannot rank them together. Render the pages first.",
    );
  }
  step.reportProgress({ stage: "Measuring" });
  const assessments = await Promise.all(
    candidates.map(async ({ index, visuals }): Promise<Assessment> => {
      const visualAssessments = await Promise.all(
        visuals.map((visual) => (type === "image" ? auditImage : auditPage)(step, visual)),
      );
      const weakestAssessment = visualAssessments.reduce((a, b) => (b.score < a.score ? b : a));
      return {
        ...weakestAssessment,
        index,
        reason:
          visualAssessments.length > 1
            ? `The weakest of the set: ${weakestAssessment.reason}`
            : weakestAssessment.reason,
      };
    }),
  );
  const [first, second] = assessments.sort((a, b) => b.score - a.score);
  const flags = [
    first?.score === second?.score && "The best candidates measure the same, so the earliest of them was taken.",
    step.inputs.references?.length && "builtin:audit does not look at references.",
  ];
  return {
    ranking: assessments.map((assessment) => ({ ...assessment, score: Math.round(assessment.score) })),
    reasoning: `No AI is involved, and the brief was not read. ${METHOD_DESCRIPTIONS[type]}`,
    flags: flags.filter((flag) => typeof flag === "string"),
  };
}

async function auditImage({ tools: { images }, signal }: ModelStep, { asset }: VisualValue): Promise<VisualAssessment> {
  const pixels = await images.runOperation(async (openImage) => {
    const source = await openImage(asset);
    const bytes = await (await source.createPipeline({ width: SAMPLE_SIZE, height: SAMPLE_SIZE }))
      .png({ compressionLevel: 0 })
      .toBuffer();
    const { image } = await flattenOnBackground({ mime: "image/png", bytes });
    return decodeImage(image.bytes).toColourspace("srgb").removeAlpha().raw().toBuffer();
  }, signal);
  const measures = measureImage(pixels);
  return {
    score: (100 * measures.reduce((sum, { score }) => sum + score, 0)) / measures.length,
    reason: `Measured: ${measures.map(({ description }) => description).join(", ")}.`,
    refinement: measures.reduce((a, b) => (b.score < a.score ? b : a)).suggestion,
  };
}

async function auditPage(step: ModelStep, { asset }: VisualValue): Promise<VisualAssessment> {
  const { renderer, audits } = step.tools;
  const page = await loadPageWithFonts(step, asset);
  const capture = await renderer.capture(page, step.signal);
  if (capture.blank) return { score: 0, reason: "The page is blank.", refinement: "Make the page show its content." };
  const audit = await audits.getAudit(page, step.signal);
  const [incompleteCheck] = audit.skipped;
  if (incompleteCheck) {
    throw new AppError(
      "timeout",
      `builtin:audit cannot score a page that was not fully checked. ${incompleteCheck.reason}`,
    );
  }
  // A failed request is usually caused by the network, so it does not lower the score of the page.
  const findings = audit.findings.filter(({ kind }) => kind !== "failed-request");
  const findingKinds = [...new Set(findings.map(({ kind }) => kind))];
  const countLabels = findingKinds.map(
    (kind) => `${findings.filter((finding) => finding.kind === kind).length} ${kind.replace("-", " ")}`,
  );
  return {
    score: 100 * 0.95 ** findings.length,
    reason:
      findings.length > 0 ? `${formatCount(findings.length, "finding")}: ${countLabels.join(", ")}.` : "No findings.",
    refinement: findings
      .slice(0, 10)
      .map(({ message, selector }) => `Mend${selector ? ` ${selector}` : ""}: ${message}`)
      .join("\n"),
  };
}
