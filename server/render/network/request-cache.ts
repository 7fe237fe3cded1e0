import type { CDPSession } from "playwright";
import type { CachedResponse, FileCache } from "./file-cache";

const CACHED_RESOURCE_TYPES = ["Script", "Stylesheet", "Font", "Image"] as const;
/** Limits the bytes read from one tab, because `Network.getResponseBody` is slow and the cache is small. */
const MAX_BYTES_PER_TAB = 8 * 1024 * 1024;
const MAX_TRACKED_HTML_LENGTH = 2_000_000;

interface Download {
  /** The resource type and whether the request has an `Origin` header. The response can vary with both. */
  keyPrefix: string;
  byteCount: number;
  response?: Omit<CachedResponse, "body"> & { url: string };
}

/**
 * Serves a tab's requests from the shared `cache`, because a new context has an empty HTTP cache. A cache miss goes
 * through the egress proxy, and its response is stored once it is complete.
 */
export async function serveCachedFiles(session: CDPSession, cache: FileCache, pageUrl: URL): Promise<void> {
  const downloads = new Map<string, Download>();
  let remainingBytes = MAX_BYTES_PER_TAB;

  async function readBody(requestId: string, byteCount: number): Promise<Buffer | undefined> {
    if (byteCount === 0 || byteCount > remainingBytes) return undefined;
    remainingBytes -= byteCount;
    const { body, base64Encoded } = await session.send("Network.getResponseBody", { requestId });
    const bytes = Buffer.from(body, base64Encoded ? "base64" : "utf8");
    // CDP returns text decoded, so `bytes` equals the original body only if that was valid UTF-8.
    return bytes.length === byteCount && (base64Encoded || !body.includes("\uFFFD")) ? bytes : undefined;
  }

  /** Ignores errors, such as a closed tab: the only effect is a later cache miss. */
  function cacheResponse(...args: Parameters<FileCache["storeIfCacheable"]>): void {
    cache.storeIfCacheable(...args).catch(() => {});
  }

  session.on("Fetch.requestPaused", ({ requestId, networkId, request, resourceType }) => {
    const keyPrefix = `${resourceType} ${"Origin" in request.headers}`;
    const cachedResponse = cache.get(`${keyPrefix} ${request.url}`);
    if (networkId && !request.url.startsWith(pageUrl.href)) downloads.set(networkId, { keyPrefix, byteCount: 0 });
    const command = cachedResponse
      ? session.send("Fetch.fulfillRequest", { requestId, ...toFulfillParams(cachedResponse) })
      : session.send("Fetch.continueRequest", { requestId });
    // The page may already have aborted the request.
    command.catch(() => {});
  });
  session.on("Network.requestWillBeSent", ({ requestId, redirectResponse: response }) => {
    const keyPrefix = downloads.get(requestId)?.keyPrefix;
    if (response && keyPrefix) cacheResponse(`${keyPrefix} ${response.url}`, response, async () => Buffer.alloc(0));
  });
  session.on("Network.responseReceived", ({ requestId, response }) => {
    const download = downloads.get(requestId);
    if (download) download.response = response;
  });
  session.on("Network.dataReceived", ({ requestId, dataLength }) => {
    const download = downloads.get(requestId);
    if (download) download.byteCount += dataLength;
  });
  session.on("Network.loadingFinished", ({ requestId }) => {
    const { keyPrefix, response, byteCount = 0 } = downloads.get(requestId) ?? {};
    downloads.delete(requestId);
    if (response?.status === 200)
      cacheResponse(`${keyPrefix} ${response.url}`, response, () => readBody(requestId, byteCount));
  });

  await session.send("Fetch.enable", { patterns: CACHED_RESOURCE_TYPES.map((resourceType) => ({ resourceType })) });
}

/**
 * Disables network events for long `html`, because they contain every data URI in full. Such a page reads from the
 * cache but does not write to it.
 */
export async function configureDownloadTracking(sendCommand: CDPSession["send"], html: string): Promise<void> {
  if (html.length > MAX_TRACKED_HTML_LENGTH) await sendCommand("Network.disable");
  else await sendCommand("Network.enable", { maxTotalBufferSize: 2 * MAX_BYTES_PER_TAB });
}

function toFulfillParams({ status, headers, body }: CachedResponse): {
  responseCode: number;
  responseHeaders: { name: string; value: string }[];
  body: string;
} {
  // CDP joins the values of a repeated header with newlines.
  const responseHeaders = Object.entries(headers).flatMap(([name, values]) =>
    values.split("\n").map((value) => ({ name, value })),
  );
  return { responseCode: status, responseHeaders, body: body.toString("base64") };
}
