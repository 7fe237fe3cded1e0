import { type ReactElement, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { useStore } from "zustand";
import type { FrameEvent } from "../../core/editing/frame-messages";
import { getDraftId } from "../../editor/drafts/edit-drafts";
import { type FrameConnection, listenForFrames } from "./frame-connection";
import styles from "./PageEditor.module.css";
import type { PageEditor } from "./page-editor";
import { useHasDraftHistory } from "./use-page-editor";

/** A next frame that never reports, as when a script of the edited page does not yield, is shown after this time. */
const SETTLE_TIMEOUT_MS = 6000;
const NO_SELECTORS: string[] = [];

interface EditorFramesProps {
  editor: PageEditor;
  /** The page value to show. */
  page: string;
  /** `page` is about to change, so the frame keeps what it shows. */
  isPageLoading?: boolean;
  boundSelectors?: string[];
  /** Renders a live page. The one that is not `isVisible` must not navigate the studio. */
  children(page: string, isVisible: boolean): ReactNode;
}

interface FrameLayerProps extends Pick<EditorFramesProps, "editor"> {
  boundSelectors: string[];
  isVisible: boolean;
  onSettle(): void;
  children: ReactNode;
}

function FrameLayer({ editor, boundSelectors, isVisible, onSettle, children }: FrameLayerProps): ReactElement {
  const containerRef = useRef<HTMLDivElement>(null);
  const [connection, setConnection] = useState<FrameConnection>();
  const groupSelector = useStore(editor.store, (state) => state.groupSelector);
  const isSaving = useStore(editor.store, (state) => state.isSaving);
  const hasDraftHistory = useHasDraftHistory(editor.context);
  const isEditing = editor.context.isEditing && !isSaving;
  const getSelector = (): string | null => editor.store.getState().selection?.selector ?? null;

  const handleConnect = useEffectEvent((newConnection: FrameConnection) => {
    if (isVisible) editor.view = { hash: "", scrollOffsets: {} };
    newConnection.send({ type: "restore", view: editor.view, selector: getSelector(), skipsEntrance: !isVisible });
    if (editor.context.isLayout) newConnection.send({ type: "fit-layout" });
    setConnection(newConnection);
  });
  const handleEvent = useEffectEvent((event: FrameEvent, { send }: FrameConnection) => {
    if (event.type === "measured") return editor.store.setState({ layoutSize: event.size });
    if (event.type !== "settled") return void (isVisible && editor.handleFrameEvent(event));
    if (isVisible && !getSelector()) return;
    // The user may have scrolled or selected since this frame connected.
    if (!isVisible) send({ type: "restore", view: editor.view, selector: null, skipsEntrance: true });
    send({ type: "select", selector: getSelector() });
    if (!isVisible) onSettle();
  });
  const handleTimeout = useEffectEvent(onSettle);
  useEffect(
    () =>
      listenForFrames(containerRef.current as Element, {
        onConnect: (newConnection) => handleConnect(newConnection),
        onEvent: (event, sender) => handleEvent(event, sender),
      }),
    [],
  );
  useEffect(() => {
    connection?.send({ type: "configure", options: { isEditing, hasDraftHistory, boundSelectors, groupSelector } });
  }, [connection, isEditing, hasDraftHistory, boundSelectors, groupSelector]);
  useEffect(() => {
    if (isVisible) return editor.attachFrame(connection);
    const timeoutId = setTimeout(() => handleTimeout(), SETTLE_TIMEOUT_MS);
    return () => clearTimeout(timeoutId);
  }, [editor, connection, isVisible]);

  return (
    <div ref={containerRef} className={styles.layer} inert={!isVisible}>
      {children}
    </div>
  );
}

/**
 * Shows `page` without flicker. The visible frame previews each edit. Once the user pauses, the patched page loads in a
 * second frame behind it, takes over its scroll offsets and its selection, and replaces it.
 */
export function EditorFrames(props: EditorFramesProps): ReactElement {
  const { editor, page, isPageLoading = false, boundSelectors = NO_SELECTORS, children } = props;
  const revision = useStore(editor.store, (state) => state.frameRevision);
  const isIdle = useStore(editor.store, (state) => state.pendingCount === 0 && !state.isTyping);
  const isUnloaded = useStore(editor.store, (state) => state.isUnloaded);
  const containerRef = useRef<HTMLDivElement>(null);
  const hadFocusRef = useRef(false);
  const { target, path, isEditing } = editor.context;
  const subject = `${getDraftId(target)} ${path}`;
  const [visible, setVisible] = useState({ key: "", generation: 0, subject, page, revision });
  // Another card or page is no version of this one, so it loads in the visible frame.
  if (visible.subject !== subject)
    setVisible({ ...visible, subject, page, revision: page === visible.page ? visible.revision : revision });

  // A page that the frame reached through a link has no trusted connection, so it is loaded again for editing.
  const isStale = visible.page !== page || visible.revision !== revision || (isUnloaded && isEditing);
  const generation = visible.generation + 1;
  const next = { key: `${generation} ${revision} ${page}`, generation, subject, page, revision };
  const frames = isStale && isIdle && !isPageLoading ? [visible, next] : [visible];

  useEffect(() => editor.store.setState({ shownPage: visible.page }), [editor, visible.page]);
  // The draft can change while its page value stays, as when it is saved as a card.
  useEffect(() => {
    if (!isStale && isIdle && !isPageLoading) editor.adoptStructure();
  });

  function showNextFrame(): void {
    hadFocusRef.current = containerRef.current?.contains(document.activeElement) === true;
    editor.attachFrame(undefined);
    setVisible(next);
  }
  // biome-ignore lint/correctness/useExhaustiveDependencies: the focus moves when the frame is replaced
  useEffect(() => {
    if (hadFocusRef.current) containerRef.current?.querySelector("iframe")?.focus();
  }, [visible.key]);

  return (
    <div ref={containerRef} className={styles.frames} aria-busy={isStale}>
      {frames.map((frame) => (
        <FrameLayer
          key={frame.key}
          editor={editor}
          boundSelectors={boundSelectors}
          isVisible={frame === visible}
          onSettle={showNextFrame}
        >
          {children(frame.page, frame === visible)}
        </FrameLayer>
      ))}
    </div>
  );
}
