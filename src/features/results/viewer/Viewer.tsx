import { ChevronLeft, ChevronRight, Copy, Download } from "lucide-react";
import { type KeyboardEvent, type ReactElement, useState } from "react";
import type { ViewerItem } from "../../../editor/session/view";
import { Button, IconButton } from "../../../ui/Button";
import { Comparison } from "../../../ui/Comparison";
import { Dialog } from "../../../ui/Dialog";
import { SegmentedControl, Select } from "../../../ui/form";
import { copyVisualValue } from "../clipboard";
import { closeDialog } from "../dialogs";
import { downloadViewerItem, downloadViewerItems, getViewerTitle } from "../download-files";
import { Provenance } from "../Provenance";
import { Thumbnail } from "../Thumbnail";
import { EditRequestForm } from "./EditRequestForm";
import { PageFrame } from "./PageFrame";
import { toComparisonSide, useComparisonCandidates, useProducingStep } from "./use-related-results";
import styles from "./viewer.module.css";
import { ZoomableImage } from "./ZoomableImage";

const MODE_LABELS = { single: "Single", slider: "Slider", side: "Side by side" };
const THUMBNAILS_PER_PAGE = 12;

const closeViewer = (): void => closeDialog("viewer");

export function Viewer({ items, initialIndex }: { items: ViewerItem[]; initialIndex: number }): ReactElement {
  const [currentIndex, setCurrentIndex] = useState(initialIndex);
  const [mode, setMode] = useState<keyof typeof MODE_LABELS>("single");
  const [comparisonSrc, setComparisonSrc] = useState<string>();
  const currentItem = items[currentIndex] as ViewerItem;
  const { value } = currentItem;
  const source = useProducingStep(currentItem);
  const title = getViewerTitle(currentItem);
  const candidates = useComparisonCandidates(currentItem, items);
  const comparison =
    mode === "single" ? undefined : (candidates.find(({ src }) => src === comparisonSrc) ?? candidates[0]);
  const firstThumbnailIndex = currentIndex - (currentIndex % THUMBNAILS_PER_PAGE);
  const moveIndex = (offset: number): void => setCurrentIndex((currentIndex + offset + items.length) % items.length);

  function handleKeyDown(event: KeyboardEvent): void {
    if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) return;
    if (event.key === "ArrowLeft") moveIndex(-1);
    if (event.key === "ArrowRight") moveIndex(1);
    if (event.key === "c" && (event.metaKey || event.ctrlKey) && getSelection()?.isCollapsed) copyVisualValue(value);
  }

  const actions = (
    <>
      {candidates.length > 0 && (
        <SegmentedControl label="Compare" options={MODE_LABELS} value={mode} onChange={setMode} />
      )}
      <Button icon={Copy} onClick={() => copyVisualValue(value)}>
        {value.type === "page" ? "Copy code" : "Copy"}
      </Button>
      <Button icon={Download} onClick={() => downloadViewerItem(currentItem)}>
        Download
      </Button>
    </>
  );
  return (
    <Dialog title={title} size="full" actions={actions} onClose={closeViewer} onKeyDown={handleKeyDown}>
      <div className={styles.viewer}>
        <div className={styles.main}>
          {comparison ? (
            <>
              <Comparison
                before={comparison}
                after={toComparisonSide(value, title)}
                mode={mode === "side" ? "side" : "slider"}
              />
              <div className={styles.toolbar}>
                <Select
                  aria-label="Compare with"
                  options={Object.fromEntries(candidates.map(({ src, label }) => [src, `Compare with: ${label}`]))}
                  value={comparison.src}
                  onChange={setComparisonSrc}
                />
              </div>
            </>
          ) : value.type === "page" ? (
            <PageFrame asset={value.asset} title={title} />
          ) : (
            <ZoomableImage image={value} alt={title} />
          )}
        </div>
        <div className={styles.sidebar}>
          {items.length > 1 && (
            <>
              <div className={styles.navigation}>
                <IconButton icon={ChevronLeft} label="Previous" shortcut="←" onClick={() => moveIndex(-1)} />
                <output aria-label="Position">
                  {currentIndex + 1} of {items.length}
                </output>
                <IconButton icon={ChevronRight} label="Next" shortcut="→" onClick={() => moveIndex(1)} />
                <Button variant="ghost" size="small" onClick={() => downloadViewerItems(items)}>
                  Download all
                </Button>
              </div>
              <div className={styles.thumbnails}>
                {[...items.entries()]
                  .slice(firstThumbnailIndex, firstThumbnailIndex + THUMBNAILS_PER_PAGE)
                  .map(([index, item]) => (
                    <button
                      key={index}
                      type="button"
                      aria-label={getViewerTitle(item)}
                      aria-current={index === currentIndex}
                      onClick={() => setCurrentIndex(index)}
                    >
                      <Thumbnail value={item.value} width={96} />
                    </button>
                  ))}
              </div>
            </>
          )}
          {value.type === "image" && (
            <EditRequestForm
              nodeId={currentItem.nodeId}
              image={value}
              onFinish={(wasAdded) => wasAdded && closeViewer()}
            />
          )}
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable */}
          <section className={styles.details} aria-label="Details" tabIndex={0}>
            <Provenance source={source} output={value} />
          </section>
        </div>
      </div>
    </Dialog>
  );
}
