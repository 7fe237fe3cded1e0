import { type ReactNode, useState } from "react";
import { getThumbnailUrl } from "../../../client/assets";
import { getApiUrl } from "../../../core/api/client";
import type { ChainEntry } from "../../../core/iteration/chain-entries";
import { ImageSkeleton } from "../../../ui/status";
import styles from "./Card.module.css";

/** Shows the first screen of the page of `entry`, scaled to fill its fixed-size parent. */
export function PageScreenshot({
  entry: { page, path, capture },
  alt,
  isSmall,
}: {
  entry: ChainEntry;
  alt: string;
  isSmall?: boolean;
}): ReactNode {
  const [failedUrl, setFailedUrl] = useState<string>();
  if (!page) return null;
  const getImageUrl = (width: 256 | 512 | 1024): string =>
    capture
      ? getApiUrl("getFirstScreen", { assetId: capture.desktop.asset, width })
      : getThumbnailUrl(page, width, path ?? undefined);
  const imageUrl = getImageUrl(isSmall ? 256 : 512);
  if (failedUrl === imageUrl)
    return <span className={styles.screenshotError}>{isSmall ? "–" : "This page could not be rendered."}</span>;
  return (
    <>
      {!capture && <ImageSkeleton />}
      <img
        className={styles.screenshot}
        src={imageUrl}
        srcSet={isSmall ? undefined : `${getImageUrl(1024)} 2x`}
        alt={alt}
        loading={isSmall ? "lazy" : undefined}
        decoding="async"
        draggable={false}
        onError={() => setFailedUrl(imageUrl)}
      />
    </>
  );
}
