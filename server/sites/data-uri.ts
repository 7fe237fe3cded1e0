import { getMimeType } from "hono/utils/mime";

/** `name` is a file name or an asset id. Its extension determines the MIME type. */
export function toDataUri(bytes: Buffer, name: string): string {
  const mimeType = getMimeType(name.toLowerCase())?.replace(" ", "") ?? "application/octet-stream";
  return `data:${mimeType};base64,${bytes.toString("base64")}`;
}
