import { showErrorToast, showToast } from "./toast";

/** `content` may be a promise, because the browser permits the write only synchronously during a user action. */
export function copyToClipboard(mimeType: string, content: string | Promise<Blob | string>): void {
  navigator.clipboard
    .write([new ClipboardItem({ [mimeType]: content })])
    .then(() => showToast("Copied."), showErrorToast);
}

export function copyText(text: string): void {
  copyToClipboard("text/plain", text);
}
