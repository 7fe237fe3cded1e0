import { api } from "../../client/api";
import type { Upload } from "../../core/api/endpoints/assets";
import { AppError } from "../../core/errors";
import { decodePlainText, detectFileFormat } from "../../core/file-format";
import { formatBytes } from "../../core/format";
import { isFeedbackFile } from "../../core/iteration/client-feedback";
import { LIMITS } from "../../core/limits";
import { parseListFile } from "../../core/list";
import type { Workflow } from "../../core/workflow/document";
import { showToast } from "../../ui/toast";

export type ImportedFile = { name: string } & (
  | Upload
  | { type: "layout"; asset: string }
  | { type: "workflow"; workflow: Workflow }
  | { type: "list"; items: unknown[] }
  | { type: "text"; text: string }
);

/** Text is stored in the document, and every autosave sends the entire document. */
const MAX_TEXT_BYTES = 2 * 1024 * 1024;

function assertSize(label: string, size: number, maxBytes: number, remedy: string): void {
  if (size <= maxBytes) return;
  throw new AppError(
    "limit",
    `The size is ${formatBytes(size)}, and the maximum for ${label} is ${formatBytes(maxBytes)}. ${remedy}`,
  );
}

function assertTextSize(size: number): void {
  assertSize("text and lists", size, MAX_TEXT_BYTES, "Split it.");
}

/** Parses a list file, and shows the parser's warnings. */
export async function readListFile(file: File): Promise<unknown[]> {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const isWorkbook = detectFileFormat(bytes) === "xlsx";
  if (!isWorkbook) assertTextSize(file.size);
  const { items, warnings } = await parseListFile(bytes, file.name);
  // A workbook is compressed and may hold images, so the limit applies to its cells.
  if (isWorkbook) assertTextSize(JSON.stringify(items.map(Object.values)).length);
  if (warnings.length > 0) showToast(`${file.name}: ${warnings.join(" ")}`);
  return items;
}

/** The extension only determines how plain text is interpreted. The server detects images, pages and fonts by content. */
export async function readFile(file: File): Promise<ImportedFile> {
  const { name, size } = file;
  assertSize("a file", size, /\.zip$/i.test(name) ? LIMITS.bundleBytes : LIMITS.imageBytes, "Export a smaller one.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const format = detectFileFormat(bytes);
  if (format === "json" && isFeedbackFile(bytes))
    throw new AppError("invalid", "This is a client’s feedback. Drop it on the card that you shared.");
  // A workflow file with a syntax error is not detected, and its parser names the line.
  if (format === "workflow" || (/\.json$/i.test(name) && (format === "json" || format === "text")))
    return { type: "workflow", name, workflow: await api.readWorkflowFile({ body: file }) };
  if (format === "xlsx" || /\.([ct]sv|xlsx?|ods)$/i.test(name))
    return { type: "list", name, items: await readListFile(file) };
  if (/\.(txt|md)$/i.test(name) && (format === "text" || format === "json")) {
    assertTextSize(size);
    return { type: "text", name, text: decodePlainText(bytes).text.replaceAll("\r\n", "\n") };
  }
  if (/\.svg$/i.test(name) && /\{\{[^{}\n]+\}\}/.test(await file.text())) {
    return { type: "layout", name, asset: (await api.uploadAsset({ body: file, name, as: "page" })).asset };
  }
  return { ...(await api.uploadAsset({ body: file, name })), name };
}
