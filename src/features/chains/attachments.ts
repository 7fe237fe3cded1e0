import type { DOMAttributes, SyntheticEvent } from "react";
import { api } from "../../client/api";
import { AppError } from "../../core/errors";
import type { Attachment } from "../../core/iteration/settings";
import { showCardTab } from "../../editor/session/view";
import { showErrorToast } from "../../ui/toast";
import type { NextStep } from "./next-step";

async function uploadAttachment(file: File): Promise<Attachment> {
  const { type, asset } = await api.uploadAsset({ body: file, name: file.name });
  if (type === "image") return { asset, name: file.name, use: "place" };
  throw new AppError("invalid", `“${file.name}” is a ${type}, not an image. Drop it on the canvas instead.`);
}

export function attachImages(step: NextStep, files: File[]): void {
  for (const file of files) {
    const uploadPromise = uploadAttachment(file).then((image) => {
      step.editSettings(({ images }) => ({ images: [...images.filter(({ asset }) => asset !== image.asset), image] }));
    });
    step.trackUpload(file.name, uploadPromise).catch(showErrorToast);
  }
}

function hasOnlyImageFiles({ items }: DataTransfer): boolean {
  const files = [...items].filter(({ kind }) => kind === "file");
  return files.length > 0 && files.every(({ type }) => type.startsWith("image/"));
}

/** Creates handlers that attach dropped or pasted images to `step`. Other content propagates to the canvas. */
export function createImageDropHandlers(step: NextStep, onAttach?: () => void): DOMAttributes<HTMLElement> {
  if (step.isBuiltin) return {};
  function handleTransfer(event: SyntheticEvent, dataTransfer: DataTransfer): void {
    // Word processors add an image of the copied text to the clipboard. That image is not an attachment.
    const isRichTextPaste = event.type === "paste" && dataTransfer.types.includes("text/rtf");
    if (isRichTextPaste || !hasOnlyImageFiles(dataTransfer)) return;
    event.preventDefault();
    event.stopPropagation();
    attachImages(step, [...dataTransfer.files]);
    showCardTab("Next step");
    onAttach?.();
  }
  return {
    onDragOver: (event) => hasOnlyImageFiles(event.dataTransfer) && event.preventDefault(),
    onDrop: (event) => handleTransfer(event, event.dataTransfer),
    onPaste: (event) => handleTransfer(event, event.clipboardData),
  };
}
