import { useMutation } from "@tanstack/react-query";
import { Upload, X } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { formatCount } from "../../core/format";
import type { AssetRef } from "../../core/values";
import { Button } from "../../ui/Button";
import { chooseFiles } from "../../ui/choose-files";
import { Spinner } from "../../ui/status";
import { showErrorToast } from "../../ui/toast";
import { Thumbnail } from "../results/Thumbnail";
import { IMAGE_PICKER_OPTIONS, PAGE_PICKER_OPTIONS, uploadImageFiles, uploadPageFiles } from "../results/uploads";
import { useFileDrop } from "../results/use-file-drop";
import styles from "./fields.module.css";

interface FileDropProps {
  label: string;
  type: "image" | "page";
  files: AssetRef[];
  /** Says what to drop. */
  instruction: string;
  onUpload(files: AssetRef[]): void;
  onRemove(files: AssetRef[]): void;
  children?: ReactNode;
}

/** Shows the `files` of a field, and uploads dropped or chosen ones. A pending upload is a mutation, which disables Run. */
export function FileDrop(props: FileDropProps): ReactElement {
  const { label, type, files, instruction, onUpload, onRemove, children } = props;
  const upload = useMutation({
    mutationFn: async (newFiles: File[]) => {
      const uploads =
        type === "image" ? await uploadImageFiles(newFiles) : [(await uploadPageFiles(newFiles)) ?? []].flat();
      if (uploads.length > 0) onUpload(uploads);
    },
    onError: showErrorToast,
  });
  const dropProps = useFileDrop((droppedFiles) => upload.mutate(droppedFiles));
  const handleChooseClick = async (): Promise<void> =>
    upload.mutate(await chooseFiles(type === "image" ? IMAGE_PICKER_OPTIONS : PAGE_PICKER_OPTIONS));
  return (
    <div className={styles.dropZone} {...dropProps}>
      {files.length > 0 && (
        <ul className={styles.files} data-single={files.length === 1}>
          {files.map((file, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: a field may hold the same file twice
            <li key={index} title={file.name}>
              <span className={styles.fileThumbnail}>
                <Thumbnail
                  value={{ type, asset: file.asset, width: 0, height: 0 }}
                  width={files.length === 1 ? 512 : 96}
                />
              </span>
              {files.length === 1 && <span className={styles.fileName}>{file.name}</span>}
              <button type="button" aria-label={`Remove ${file.name ?? type}`} onClick={() => onRemove([file])}>
                <X aria-hidden />
              </button>
            </li>
          ))}
        </ul>
      )}
      <div className={styles.dropActions}>
        {upload.isPending && <Spinner />}
        <p>{upload.isPending ? `Adding ${formatCount(upload.variables.length, "file")}…` : instruction}</p>
        {files.length > 1 && (
          <Button size="small" variant="ghost" onClick={() => onRemove(files)}>
            Remove all {files.length}
          </Button>
        )}
        <Button size="small" icon={Upload} aria-label={`Choose ${label}…`} onClick={handleChooseClick}>
          Choose…
        </Button>
      </div>
      {children}
    </div>
  );
}
