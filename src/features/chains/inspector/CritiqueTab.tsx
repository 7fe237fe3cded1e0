import { ScanEye } from "lucide-react";
import type { ReactElement } from "react";
import { formatSpend, joinLabels } from "../../../core/format";
import { type Review, RUBRIC } from "../../../core/iteration/record";
import { getRequestText, type RequestCheck } from "../../../core/iteration/request-check";
import { isBuiltin, parseSlug } from "../../../core/models";
import { requestReview, stopReview } from "../../../editor/chains/card-actions";
import { Button } from "../../../ui/Button";
import { Checkbox, Disclosure } from "../../../ui/form";
import { Section } from "../../../ui/Section";
import { Badge, Spinner } from "../../../ui/status";
import type { ChainEntryProps, NextStep } from "../next-step";
import styles from "./Inspector.module.css";

function RubricScores({ score, rubric }: Pick<Review, "score" | "rubric">): ReactElement {
  if (score === null || !rubric) return <p className={styles.secondaryText}>This critique gave no score.</p>;
  return (
    <div className={styles.rubric}>
      <strong>{Math.round(score)}</strong>
      <dl>
        {RUBRIC.map((criterion) => (
          <div key={criterion}>
            <dt>{criterion}</dt>
            <dd>
              <i style={{ backgroundSize: `${rubric[criterion]}%` }} />
              {Math.round(rubric[criterion])}
            </dd>
          </div>
        ))}
      </dl>
    </div>
  );
}

const VERDICT_BADGES = {
  met: { label: "Request met", variant: "success" },
  partly: { label: "Request partly met", variant: "danger" },
  "not-met": { label: "Request not met", variant: "danger" },
  unclear: { label: "Request not confirmed", variant: "neutral" },
} as const;

function RequestVerdict({ verdict, reason }: RequestCheck): ReactElement {
  const { label, variant } = VERDICT_BADGES[verdict];
  return (
    <p>
      <Badge variant={variant}>{label}</Badge> {reason}
    </p>
  );
}

/** Checking a point appends it to `request`, so the request field always shows exactly the text that is sent. */
function ReviewPoints({ points, step }: { points: string[]; step: NextStep }): ReactElement {
  const { request } = step.settings;
  function togglePoint(point: string, isChecked: boolean): void {
    const requestWithoutPoint = request.replace(`\n${point}`, "").replace(point, "").trim();
    step.editSettings({ request: isChecked ? `${requestWithoutPoint}\n${point}`.trim() : requestWithoutPoint });
  }
  return (
    <div className={styles.reviewPoints}>
      {points.map((point) => (
        <Checkbox key={point} checked={request.includes(point)} onChange={(isChecked) => togglePoint(point, isChecked)}>
          {point}
        </Checkbox>
      ))}
    </div>
  );
}

export function CritiqueTab({ chain, entry, step }: ChainEntryProps & { step: NextStep }): ReactElement {
  const { card, review, id } = entry;
  const isReviewing = chain.reviewing.includes(id ?? chain.id);
  const reviewerLabel = review && (isBuiltin(review.model) ? "measured, no AI" : parseSlug(review.model).model);
  return (
    <>
      {card?.artifacts.warnings.map((warning) => (
        <p key={warning} className={styles.warning}>
          {warning}
        </p>
      ))}
      <Section
        title="Critique of this page"
        accessory={review && <span>{joinLabels(reviewerLabel, formatSpend(review.spend))}</span>}
      >
        {card && review?.request_check?.request === getRequestText(card.settings) && (
          <RequestVerdict {...review.request_check} />
        )}
        {review && <RubricScores {...review} />}
        {isReviewing ? (
          <Button onClick={() => stopReview(chain.id, id)}>
            <Spinner />
            Stop the critique
          </Button>
        ) : (
          <Button icon={ScanEye} onClick={() => requestReview(chain, entry, { fresh: review !== null })}>
            {review ? "Critique again" : "Critique it"}
          </Button>
        )}
      </Section>
      {review && review.points.length > 0 && !step.isBuiltin && (
        <Section title="Select what the next step should do">
          <ReviewPoints points={review.points} step={step} />
        </Section>
      )}
      {review && (
        <Disclosure label="The critique in full">
          <p className={styles.multilineText}>{review.critique}</p>
        </Disclosure>
      )}
      {card?.artifacts.vision_output && (
        <Disclosure label="The critique that led to this card">
          <p className={styles.multilineText}>{card.artifacts.vision_output}</p>
        </Disclosure>
      )}
    </>
  );
}
