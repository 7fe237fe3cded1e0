import { Copy, Download, File, TriangleAlert } from "lucide-react";
import { type ReactElement, useState } from "react";
import { getAssetDownloadUrl } from "../../client/assets";
import { toText } from "../../core/values";
import { Button, IconButton } from "../../ui/Button";
import { copyText } from "../../ui/clipboard";
import { Dialog } from "../../ui/Dialog";
import { startDownload } from "../../ui/download";
import { removeExtension } from "../results/download-files";
import { Thumbnail } from "../results/Thumbnail";
import styles from "./results.module.css";
import type { Output } from "./run-outputs";

interface OutputTileProps {
  output: Output;
  /** Whether `output.itemNumber` is the number of a row of the form's table. */
  isRow: boolean;
}

/** Shows one result of a run. A click enlarges it. */
export function OutputTile({
  output: { name, value, asset, flags, itemNumber },
  isRow,
}: OutputTileProps): ReactElement {
  const [isEnlarged, setIsEnlarged] = useState(false);
  if (!asset) {
    const text = value ? toText(value) : "";
    return (
      <li className={styles.textOutput}>
        <p>{text}</p>
        <IconButton icon={Copy} size="small" label={`Copy ${name}`} onClick={() => copyText(text)} />
      </li>
    );
  }
  const downloadFile = (): void => startDownload(getAssetDownloadUrl(asset, removeExtension(name)));
  return (
    <li>
      <button
        type="button"
        className={styles.preview}
        aria-label={`View ${name}`}
        disabled={!value}
        onClick={() => setIsEnlarged(true)}
      >
        {value ? <Thumbnail value={value} width={512} /> : <File aria-hidden />}
      </button>
      <div className={styles.caption}>
        {flags.length > 0 && <TriangleAlert role="img" aria-label={flags.join(" ")} />}
        {isRow && itemNumber && <small>Row {itemNumber}</small>}
        <span title={name}>{name}</span>
        <IconButton icon={Download} size="small" label={`Download ${name}`} onClick={downloadFile} />
      </div>
      {isEnlarged && value && (
        <Dialog
          title={name}
          size="wide"
          actions={
            <Button icon={Download} onClick={downloadFile}>
              Download
            </Button>
          }
          onClose={() => setIsEnlarged(false)}
        >
          <div className={styles.largePreview}>
            <Thumbnail value={value} width={1024} alt={name} />
          </div>
          {flags.length > 0 && <p>{flags.join(" ")}</p>}
        </Dialog>
      )}
    </li>
  );
}
