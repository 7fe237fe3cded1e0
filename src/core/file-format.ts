import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { unzipSync } from "fflate";

/** The name of each format in error messages. */
export const FORMAT_LABELS = {
  workflow: "a Burnish workflow",
  xlsx: "an Excel workbook",
  office: "a Word, PowerPoint or OpenDocument file",
  "legacy-office": "an Office file in the 97–2003 format, or one with a password",
  zip: "a zip",
  pdf: "a PDF",
  rtf: "rich text (RTF)",
  mhtml: "a single-file web archive (MHTML) or an email",
  webarchive: "a Safari web archive",
  html: "a web page",
  json: "JSON",
  binary: "a binary file",
  text: "plain text",
};
export type FileFormat = keyof typeof FORMAT_LABELS;

const SNIFF_BYTES = 8192;

/** In order of precedence. Each is matched against the decoded start of the file. */
const SIGNATURES: [FileFormat, RegExp][] = [
  ["pdf", /^%PDF-/],
  ["rtf", /^\{\\rtf/],
  ["webarchive", /^bplist00.*Web(Main|Sub)/s],
  ["binary", /^[^\0]{0,512}\0/],
  ["mhtml", /^(?=[\w-]+:)(?:.+\r?\n)*?MIME-Version: *1\.0/i],
  ["html", /^\s*(?:<\?xml[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*<(!doctype html|html|head|body)\b/is],
  ["json", /^\s*(\{\s*"[^"\n]*"\s*:|\[\s*\{\s*")/],
];

function detectZipFormat(bytes: Uint8Array): FileFormat {
  const paths: string[] = [];
  try {
    // The filter rejects every entry, so that only the central directory is read.
    unzipSync(bytes, { filter: ({ name }) => !paths.push(name.replaceAll("\\", "/")) });
  } catch {
    // The code that extracts the zip reports the corruption.
    return "zip";
  }
  const hasPath = (pattern: RegExp): boolean => paths.some((path) => pattern.test(path));
  if (hasPath(/^xl\/workbook\.xml$/)) return "xlsx";
  if (hasPath(/^(\[Content_Types\]\.xml|mimetype)$/)) return "office";
  // A site may contain its own workflow.json. An exported workflow has pages only under assets/.
  const hasOwnPage = hasPath(/^(?!(.*\/)?assets\/).*\.html?$/i);
  return hasPath(/^([^/]+\/)?workflow\.json$/i) && !hasOwnPage ? "workflow" : "zip";
}

/** Identifies a file by its content. Images and fonts are `binary`, and an SVG or an HTML fragment is `text`. */
export function detectFileFormat(bytes: Uint8Array): FileFormat {
  const startsWith = (...signature: number[]): boolean => signature.every((byte, index) => bytes[index] === byte);
  if (startsWith(0x50, 0x4b, 3, 4) || startsWith(0x50, 0x4b, 5, 6)) return detectZipFormat(bytes);
  if (startsWith(0xd0, 0xcf, 0x11, 0xe0)) return "legacy-office";
  const headText = legacyHookDecode(bytes.subarray(0, SNIFF_BYTES));
  const format = SIGNATURES.find(([, pattern]) => pattern.test(headText))?.[0] ?? "text";
  return format === "json" && /"nodes"\s*:\s*\[/i.test(legacyHookDecode(bytes)) ? "workflow" : format;
}

/** Decodes a text file that declares no charset: Unicode, or the Windows-1252 that Excel and Notepad write. */
export function decodePlainText(bytes: Uint8Array): { text: string; isWindows1252: boolean } {
  const text = legacyHookDecode(bytes);
  const isWindows1252 = text.includes("\ufffd");
  return { text: isWindows1252 ? legacyHookDecode(bytes, "windows-1252") : text, isWindows1252 };
}
