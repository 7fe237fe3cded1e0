import { FolderOpen, Upload, X } from "lucide-react";
import type { ReactElement } from "react";
import type { AssetRef, Json } from "../../../core/values";
import { Button, IconButton } from "../../../ui/Button";
import { chooseFiles } from "../../../ui/choose-files";
import { TextArea } from "../../../ui/form";
import { EditTableButton, NodeTable } from "../../results/list-table/NodeTable";
import { PageAddressInput } from "../../results/PageAddressInput";
import { Thumbnail } from "../../results/Thumbnail";
import { addImages, IMAGE_PICKER_OPTIONS, PAGE_PICKER_OPTIONS, uploadPage } from "../../results/uploads";
import { usePagination } from "../../results/use-pagination";
import type { WidgetProps } from "./widget";
import styles from "./widgets.module.css";

const PAGE_SIZE = 12;

function AssetRow({
  type,
  file,
  onRemove,
}: {
  type: "image" | "page";
  file: AssetRef;
  onRemove(): void;
}): ReactElement {
  const name = file.name ?? `This ${type}`;
  return (
    <div className={styles.assetRow}>
      <span className={styles.thumbnail}>
        <Thumbnail value={{ type, asset: file.asset, width: 0, height: 0 }} width={96} />
      </span>
      <span title={name}>{name}</span>
      <IconButton icon={X} size="small" label={`Remove ${name}`} onClick={onRemove} />
    </div>
  );
}

export function ImagesInput({ node, name, value, onChange }: WidgetProps<AssetRef[]>): ReactElement {
  const [visibleEntries, pager] = usePagination([...value.entries()], PAGE_SIZE);
  async function addDirectory(): Promise<void> {
    const files = await chooseFiles({ webkitdirectory: true });
    await addImages(
      node.id,
      name,
      files.filter((file) => /^image\//.test(file.type) || /\.hei[cf]$/i.test(file.name)),
    );
  }
  return (
    <div className={styles.stack}>
      {visibleEntries.map(([index, file]) => (
        <AssetRow key={index} type="image" file={file} onRemove={() => onChange(value.toSpliced(index, 1))} />
      ))}
      {pager}
      <div className={styles.buttons}>
        <Button
          size="small"
          icon={Upload}
          onClick={async () => addImages(node.id, name, await chooseFiles(IMAGE_PICKER_OPTIONS))}
        >
          Add images…
        </Button>
        <Button size="small" icon={FolderOpen} onClick={addDirectory}>
          Add a folder…
        </Button>
      </div>
    </div>
  );
}

export function PageInput({ id, node, name, hint, value, onChange }: WidgetProps<AssetRef | undefined>): ReactElement {
  return (
    <div className={styles.stack}>
      {value && <AssetRow type="page" file={value} onRemove={() => onChange(undefined)} />}
      <TextArea
        id={id}
        placeholder={value ? "Paste HTML to replace it" : "Paste HTML or SVG here"}
        value=""
        onChange={() => {}}
        onPaste={(event) =>
          uploadPage(node.id, name, [new File([event.clipboardData.getData("text/plain")], "Pasted page.html")])
        }
      />
      <div className={styles.buttons}>
        <Button
          size="small"
          icon={Upload}
          onClick={async () => uploadPage(node.id, name, await chooseFiles(PAGE_PICKER_OPTIONS))}
        >
          Choose a file…
        </Button>
        <Button
          size="small"
          icon={FolderOpen}
          onClick={async () => uploadPage(node.id, name, await chooseFiles({ webkitdirectory: true }))}
        >
          Choose a folder…
        </Button>
      </div>
      <PageAddressInput label={hint.label} fieldKey={`${node.id} ${name}`} asset={value?.asset} onImport={onChange} />
    </div>
  );
}

export function ListInput({ node, name }: WidgetProps<Json[]>): ReactElement {
  return (
    <>
      <NodeTable node={node} name={name} />
      <EditTableButton node={node} name={name} />
    </>
  );
}
