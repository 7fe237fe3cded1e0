import { ArrowDown, type LucideIcon, MoveHorizontal, Smartphone } from "lucide-react";
import { type CSSProperties, createElement, type ReactElement } from "react";
import { getAssetUrl } from "../../../client/assets";
import { type Capture, DESKTOP, PHONE } from "../../../core/iteration/capture";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import type { ElementComment } from "../../../core/iteration/settings";
import styles from "./CommentMarkers.module.css";

const INSET_SIZE = { width: 72, height: 50 };
/** The comment's position in its inset. It is near the bottom left, because the marker extends up and to the right. */
const INSET_ANCHOR = { x: 24, y: 36 };

function isOnFirstScreen({ width, viewportWidth, y }: ElementComment): boolean {
  return width === "desktop" && !viewportWidth && y <= DESKTOP.height;
}

function describeLocation({ width, viewportWidth }: ElementComment): { label: string; icon: LucideIcon } {
  if (viewportWidth) return { label: `At ${viewportWidth} px`, icon: MoveHorizontal };
  return width === "phone" ? { label: "On a phone", icon: Smartphone } : { label: "Further down", icon: ArrowDown };
}

function getMarkerPosition({ x, y }: ElementComment): CSSProperties {
  return { left: `min(${(100 * x) / DESKTOP.width}%, 100% - 22px)`, top: `max(${(100 * y) / DESKTOP.height}%, 22px)` };
}

/** Returns the background styles that show the region of `capture` around the comment. */
function getInsetBackground({ width, viewportWidth, x, y }: ElementComment, capture: Capture | null): CSSProperties {
  // With a `viewport` finding, the phone capture is wider than the preview, so the coordinates do not match.
  if (!capture || viewportWidth || (width === "phone" && capture.findings.some(({ kind }) => kind === "viewport")))
    return {};
  const screenshot = capture[width];
  const scale = 1 / 4;
  return {
    backgroundImage: `url(${getAssetUrl(screenshot.asset)})`,
    backgroundSize: (width === "phone" ? PHONE.width : screenshot.width) * scale,
    backgroundPosition: `${INSET_ANCHOR.x - x * scale}px ${INSET_ANCHOR.y - y * scale}px`,
  };
}

/**
 * Renders a numbered marker for each of `comments`. The card shows only the first screen at desktop width, so a
 * comment outside that region gets an inset.
 */
export function CommentMarkers({ entry, comments }: { entry: ChainEntry; comments: ElementComment[] }): ReactElement {
  const numberedComments = comments.map((comment, index) => ({ ...comment, number: index + 1 }));
  return (
    <>
      {numberedComments.filter(isOnFirstScreen).map((comment) => (
        <span key={comment.number} className={styles.marker} style={getMarkerPosition(comment)} title={comment.text}>
          {comment.number}
        </span>
      ))}
      <div className={styles.insets}>
        {numberedComments
          .filter((comment) => !isOnFirstScreen(comment))
          .map((comment) => (
            <div
              key={comment.number}
              style={{ ...INSET_SIZE, ...getInsetBackground(comment, entry.capture) }}
              title={`${describeLocation(comment).label}: ${comment.text}`}
            >
              <span className={styles.marker} style={{ left: INSET_ANCHOR.x, top: INSET_ANCHOR.y }}>
                {comment.number}
              </span>
              {createElement(describeLocation(comment).icon, { "aria-hidden": true })}
            </div>
          ))}
      </div>
    </>
  );
}
