import clsx from "clsx";
import { type ComponentProps, type ReactElement, useState } from "react";
import { getThumbnailUrl } from "../../client/assets";
import { flattenValue, toText, type Value } from "../../core/values";
import { ImageSkeleton } from "../../ui/status";
import styles from "./Thumbnail.module.css";

interface ThumbnailProps {
  value: Value | null;
  width: Parameters<typeof getThumbnailUrl>[1];
  /** Leave `alt` empty where an adjacent label already describes the value. */
  alt?: string;
}

/** Shows a skeleton until the screenshot loads, because the server may have to render the page first. */
function PageScreenshot({ alt, ...imageProps }: ComponentProps<"img">): ReactElement {
  const [isLoading, setIsLoading] = useState(true);
  const handleLoadEnd = (): void => setIsLoading(false);
  return (
    <>
      {isLoading && <ImageSkeleton />}
      <img className={styles.page} alt={alt} {...imageProps} onLoad={handleLoadEnd} onError={handleLoadEnd} />
    </>
  );
}

/** Renders a preview of `value` that fills the positioned parent element. For a list, it renders the first item. */
export function Thumbnail({ value, width, alt = "" }: ThumbnailProps): ReactElement | null {
  const [firstValue] = flattenValue(value);
  if (!firstValue) return null;
  if (firstValue.type === "text" || firstValue.type === "data") {
    return (
      <span className={clsx(styles.text, width === 96 && styles.smallText)}>{toText(firstValue).slice(0, 600)}</span>
    );
  }
  const imageProps = {
    src: getThumbnailUrl(firstValue.asset, width),
    loading: "lazy",
    decoding: "async",
    draggable: false,
  } as const;
  return firstValue.type === "page" ? (
    <PageScreenshot key={imageProps.src} alt={alt} {...imageProps} />
  ) : (
    <img className={styles.image} alt={alt} {...imageProps} />
  );
}
