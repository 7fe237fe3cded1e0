import { useQuery } from "@tanstack/react-query";
import type { ReactElement } from "react";
import { getAssetUrl } from "../../../client/assets";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { CAPTURE_WIDTHS, getDeviceClass, type Viewport } from "../../../core/iteration/viewport";
import { usePageEntry } from "../../../editor/chains/pages";
import { queries } from "../../../editor/queries/queries";
import { Comparison } from "../../../ui/Comparison";
import { EmptyState, Spinner } from "../../../ui/status";
import { ChangedPixels } from "./ChangedPixels";

/** `isDraft` is true if `page` has unsaved edits, so that the card's captures do not show it. */
export type ComparedEntry = ChainEntry & { isDraft?: boolean };

interface ScreenshotComparisonProps {
  before: ComparedEntry;
  after: ComparedEntry;
  path: string | null;
  mode: "slider" | "side" | "pixels";
  viewport: Viewport;
}

/** Returns the URL of a full-page screenshot. It is the capture's own, if the capture has one for `viewport`. */
function useScreenshotUrl(
  cardEntry: ComparedEntry,
  path: string | null,
  viewport: Viewport,
): { url: string | undefined; error: string | null } {
  const deviceClass = getDeviceClass(viewport.width);
  const isCaptured =
    !cardEntry.isDraft && viewport.scheme === "light" && viewport.width === CAPTURE_WIDTHS[deviceClass];
  const { entry, error: captureError } = usePageEntry(cardEntry, isCaptured ? path : undefined);
  const screenshotQuery = useQuery({
    ...queries.screenshotUrl(entry.page as string, path ?? undefined, viewport),
    enabled: !isCaptured,
  });
  const capturedUrl = entry.capture ? getAssetUrl(entry.capture[deviceClass].asset) : undefined;
  const error = isCaptured ? captureError : screenshotQuery.error;
  return { url: isCaptured ? capturedUrl : screenshotQuery.data, error: error && `${entry.title}: ${error.message}` };
}

export function ScreenshotComparison({ before, after, path, mode, viewport }: ScreenshotComparisonProps): ReactElement {
  const { url: beforeUrl, error: beforeError } = useScreenshotUrl(before, path, viewport);
  const { url: afterUrl, error: afterError } = useScreenshotUrl(after, path, viewport);
  if (beforeError || afterError) return <EmptyState>{beforeError ?? afterError}</EmptyState>;
  if (!beforeUrl || !afterUrl)
    return (
      <EmptyState action={<Spinner />}>
        Rendering {path} at {viewport.width} px…
      </EmptyState>
    );
  if (mode === "pixels") return <ChangedPixels key={beforeUrl + afterUrl} beforeUrl={beforeUrl} afterUrl={afterUrl} />;
  return (
    <Comparison
      before={{ src: beforeUrl, label: before.title }}
      after={{ src: afterUrl, label: after.title }}
      mode={mode}
      fit="width"
    />
  );
}
