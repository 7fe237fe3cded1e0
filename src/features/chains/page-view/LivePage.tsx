import { Unplug } from "lucide-react";
import { type ReactElement, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { subscribeToEvents } from "../../../client/events";
import { getApiUrl } from "../../../core/api/client";
import { truncateText } from "../../../core/format";
import { PHONE } from "../../../core/iteration/capture";
import {
  type PickerMessage,
  type PickerOptions,
  type PickerOptionsMessage,
  pickerMessageSchema,
  SITE_SANDBOX_FLAGS,
} from "../../../core/iteration/picker";
import { getDeviceClass, type Viewport } from "../../../core/iteration/viewport";
import { EmptyState, ImageSkeleton } from "../../../ui/status";
import { showToast } from "../../../ui/toast";
import styles from "./LivePage.module.css";

/** A frame that has loaded but has not sent `ready` within this time shows the browser's error page. */
const READY_TIMEOUT_MS = 2000;

export interface LivePageProps extends Viewport {
  /** The asset id of the page value. */
  page: string;
  /** The page to show. The default is the entry page. */
  path?: string;
  title: string;
  /** A fixed height of the viewport. By default, the viewport is as tall as the container allows. */
  height?: number;
  pickerOptions: PickerOptions;
  /** Is called when the frame has loaded a page, for example after a link was followed. `path` is untrusted. */
  onNavigate(path: string): void;
  onMessage(message: PickerMessage): void;
  /** Content that covers the frame. */
  children?: ReactNode;
}

function showExternalLinkToast(url: string): void {
  showToast(`This link leaves the site: ${truncateText(url, 120)}`, {
    label: "Open",
    onClick: () => window.open(url, "_blank", "noopener,noreferrer"),
  });
}

/** Runs `page` on its own origin, in a viewport of `width` and `scheme`, scaled down to fit. */
export function LivePage({
  page,
  path,
  title,
  width,
  height: fixedHeight,
  scheme,
  pickerOptions,
  onNavigate,
  onMessage,
  children,
}: LivePageProps): ReactElement {
  const containerRef = useRef<HTMLDivElement>(null);
  const iframeRef = useRef<HTMLIFrameElement>(null);
  /** What the frame shows now. After a link was followed, this differs from `source`. */
  const locationRef = useRef<{ page: string; path: string | null | undefined; scrollY: number }>({
    page,
    path,
    scrollY: 0,
  });
  const [source, setSource] = useState({ page, path, loadCount: 0 });
  const [status, setStatus] = useState<"loading" | "loaded" | "ready" | "unreachable">("loading");
  const [containerSize, setContainerSize] = useState({ width: 0, height: 0 });
  const scale =
    Math.min(1, Math.floor(containerSize.width) / width, fixedHeight ? containerSize.height / fixedHeight : 1) || 1;
  const maxHeight = getDeviceClass(width) === "phone" ? PHONE.height : Infinity;
  const height = fixedHeight ?? Math.min(Math.floor(containerSize.height / scale), maxHeight);

  /** Another version of the same page keeps the scroll offset, so that a change can be seen where it was made. */
  const loadPage = useEffectEvent(() => {
    const scrollY = locationRef.current.path === path ? locationRef.current.scrollY : 0;
    locationRef.current = { page, path, scrollY };
    setSource(({ loadCount }) => ({ page, path, loadCount: loadCount + 1 }));
    setStatus("loading");
  });
  useEffect(() => {
    if (locationRef.current.page !== page || locationRef.current.path !== path) loadPage();
  }, [page, path]);
  // A server that has restarted no longer serves the frame's origin.
  useEffect(() => subscribeToEvents((events) => events.some(({ type }) => type === "reset") && loadPage()), []);
  useEffect(() => {
    if (status !== "loaded") return;
    const timeoutId = setTimeout(setStatus, READY_TIMEOUT_MS, "unreachable");
    return () => clearTimeout(timeoutId);
  }, [status]);

  // The frame's origin is the target of a redirect, so it is not known here. The options contain nothing private.
  function sendPickerOptions(scrollY?: number): void {
    const message: PickerOptionsMessage = { ...pickerOptions, type: "picker-options", scale, scrollY };
    iframeRef.current?.contentWindow?.postMessage(message, "*");
  }

  function handleReady(framePath: string | null): void {
    if (status === "ready") locationRef.current.scrollY = 0;
    sendPickerOptions(locationRef.current.scrollY);
    setStatus("ready");
    locationRef.current.path = framePath;
    if (framePath !== null) onNavigate(framePath);
  }

  const handleMessage = useEffectEvent(({ source: sourceWindow, data }: MessageEvent) => {
    const message = sourceWindow === iframeRef.current?.contentWindow && pickerMessageSchema.safeParse(data).data;
    if (!message) return;
    if (message.type === "ready") return handleReady(message.path);
    if (message.type === "scrolled") locationRef.current.scrollY = message.scrollY;
    if (message.type === "feedback-drag") return onMessage(message);
    // User input focuses the iframe. A message from an unfocused iframe was sent by the page's scripts, and is ignored.
    if (document.activeElement !== iframeRef.current) return;
    if (message.type !== "external-link") onMessage(message);
    else if (navigator.userActivation.isActive) showExternalLinkToast(message.url);
  });
  useEffect(() => sendPickerOptions());
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => entry && setContainerSize(entry.contentRect));
    observer.observe(containerRef.current as Element);
    const forwardMessage = (event: MessageEvent): void => handleMessage(event);
    addEventListener("message", forwardMessage);
    return () => {
      observer.disconnect();
      removeEventListener("message", forwardMessage);
    };
  }, []);

  return (
    <div ref={containerRef} className={styles.container}>
      <div className={styles.frame} style={{ width: width * scale, height: height * scale }} data-status={status}>
        {status === "unreachable" ? (
          <EmptyState icon={Unplug}>
            The live page could not be loaded. If Burnish is behind a proxy or a firewall, set BURNISH_PREVIEW_URL.
          </EmptyState>
        ) : (
          status !== "ready" && <ImageSkeleton />
        )}
        <iframe
          // A new element adds no entry to the browser's history, which a new `src` would.
          key={source.loadCount}
          ref={iframeRef}
          title={title}
          sandbox={SITE_SANDBOX_FLAGS}
          src={getApiUrl("getPreview", { assetId: source.page, path: source.path })}
          // The iframe's `color-scheme` sets `prefers-color-scheme` in the page, whatever the studio's theme is.
          style={{ width, height, scale, colorScheme: scheme }}
          onLoad={() => setStatus((currentStatus) => (currentStatus === "loading" ? "loaded" : currentStatus))}
        />
        {children}
      </div>
    </div>
  );
}
