import type { ServedPage } from "../types";

export interface FileRequest {
  method: string;
  /** `pathname` is relative to the root of the site. */
  url: URL;
  /** The value of the `Range` header. */
  range?: string;
}

export interface FileResponse {
  status: number;
  headers: Record<string, string>;
  body?: Buffer;
  /** The path of the site's file that `body` is from. */
  path?: string;
}

/** Returns the URL path of `page`. An index page is at its directory, where a client-side router expects it. */
export function getPageUrlPath({ path = "" }: ServedPage): string {
  return `/${path.split("/").map(encodeURIComponent).join("/")}`.replace(/\/index\.html$/, "/");
}

/** Applies a single byte range to `response`. Any other `range` is ignored, as RFC 9110 permits. */
function applyRange(response: FileResponse & { body: Buffer }, range = ""): FileResponse {
  const [, first = "", last = ""] = /^bytes=(\d*)-(\d*)$/.exec(range) ?? [];
  if (!first && !last) return response;
  const { length } = response.body;
  const start = first ? Number(first) : Math.max(length - Number(last), 0);
  const end = first && last ? Math.min(Number(last), length - 1) : length - 1;
  if (start > end) return { status: 416, headers: { "Content-Range": `bytes */${length}` } };
  const headers = { ...response.headers, "Content-Range": `bytes ${start}-${end}/${length}` };
  return { ...response, status: 206, headers, body: response.body.subarray(start, end + 1) };
}

/** Responds as a static web server would. It sets no cache headers, and rejects if an asset is damaged. */
export async function serveFile(page: ServedPage, { method, url, range }: FileRequest): Promise<FileResponse> {
  const file =
    url.pathname === getPageUrlPath(page)
      ? { path: page.path, body: Buffer.from(page.html), contentType: "text/html; charset=utf-8" }
      : await page.site?.serve(url.pathname);
  if (!file) return { status: 404, headers: {} };
  if (method !== "GET" && method !== "HEAD") return { status: 405, headers: { Allow: "GET, HEAD" } };
  if ("location" in file) return { status: 302, headers: { Location: file.location + url.search } };
  const { path, body, contentType } = file;
  return applyRange(
    { status: 200, headers: { "Content-Type": contentType, "Accept-Ranges": "bytes" }, body, path },
    range,
  );
}
