import { Download, Images } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useDocument } from "../../../editor/document/document";
import { useGallery } from "../../../editor/results/result-queries";
import { Button, IconButton } from "../../../ui/Button";
import { Select } from "../../../ui/form";
import { Panel, PanelBody } from "../../../ui/Panel";
import { EmptyState } from "../../../ui/status";
import { getViewerItems, openViewer } from "../dialogs";
import { downloadViewerItems, getViewerTitle } from "../download-files";
import { Thumbnail } from "../Thumbnail";
import styles from "./GalleryPanel.module.css";

const PAGE_SIZE = 60;

/** The side panel that lists every image and page in the workflow's results. */
export function GalleryPanel(): ReactElement {
  const entries = useGallery();
  const [visibleCount, setVisibleCount] = useState(PAGE_SIZE);
  const nodes = useDocument((state) => state.graph.nodes);
  const [nodeIdFilter, setNodeIdFilter] = useState("");
  const titlesByNodeId = Object.fromEntries(
    (entries ?? []).map(({ nodeId }) => [nodeId, nodes.get(nodeId)?.title ?? `${nodeId} (removed)`]),
  );
  const items = (entries ?? [])
    .filter(({ nodeId }) => !(nodeIdFilter in titlesByNodeId) || nodeId === nodeIdFilter)
    .flatMap(getViewerItems);
  const downloadButton = (
    <IconButton
      icon={Download}
      label={`Download all ${items.length} as a zip`}
      onClick={() => downloadViewerItems(items)}
    />
  );
  return (
    <Panel title="Gallery" actions={items.length > 1 && downloadButton}>
      <PanelBody>
        {entries?.length === 0 && (
          <EmptyState icon={Images}>Run the workflow, and every image and page that it makes appears here.</EmptyState>
        )}
        {Object.keys(titlesByNodeId).length > 1 && (
          <Select
            aria-label="Made by"
            options={{ "": "Every node", ...titlesByNodeId }}
            value={nodeIdFilter}
            onChange={setNodeIdFilter}
          />
        )}
        <ul className={styles.gallery}>
          {[...items.slice(0, visibleCount).entries()].map(([index, item]) => (
            <li key={index}>
              <button type="button" onClick={() => openViewer(items, index)}>
                <span className={styles.thumbnail}>
                  <Thumbnail value={item.value} width={256} />
                </span>
                {getViewerTitle(item)}
              </button>
            </li>
          ))}
        </ul>
        {items.length > visibleCount && (
          <Button onClick={() => setVisibleCount(visibleCount + PAGE_SIZE)}>
            Show older ({items.length - visibleCount})
          </Button>
        )}
      </PanelBody>
    </Panel>
  );
}
