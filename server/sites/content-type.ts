import { isUtf8 } from "node:buffer";
import { getMimeType, mimes } from "hono/utils/mime";

const MIME_TYPES = {
  ...mimes,
  apng: "image/apng",
  cjs: "text/javascript; charset=utf-8",
  m4a: "audio/mp4",
  mov: "video/quicktime",
  ogg: "audio/ogg",
  patch: "text/x-diff",
  vtt: "text/vtt",
  wav: "audio/wav",
};

/** Returns the `Content-Type` of the file at `path`. For text, it names the encoding of `bytes`. */
export async function getContentType(
  path: string,
  bytes: Buffer,
  detectEncoding = async (): Promise<string> => (await import("./encoding")).detectEncoding(bytes),
): Promise<string> {
  const mimeType = getMimeType(path, MIME_TYPES) ?? "application/octet-stream";
  // ISO-2022-JP consists of ASCII bytes, and is recognizable by its escape character.
  const isOtherEncoding = mimeType.includes("charset") && (!isUtf8(bytes) || bytes.includes(0x1b));
  return isOtherEncoding ? mimeType.replace("utf-8", await detectEncoding()) : mimeType;
}
