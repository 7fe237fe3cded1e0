import type { LookupAddress } from "node:dns";
import { type IncomingHttpHeaders, type IncomingMessage, request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import { pipeline, type Readable, type Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { HttpProxyAgent } from "http-proxy-agent";
import { HttpsProxyAgent } from "https-proxy-agent";
import { AppError } from "../../../src/core/errors";
import { formatBytes } from "../../../src/core/format";
import { URL_IMPORT_LIMITS } from "../../../src/core/url-import";
import { createFixedLookup, isPublicAddress } from "../../render/network/addresses";
import { findProxyUrl } from "../../storage/proxy-settings";

export interface HttpRequest {
  method: string;
  headers: Record<string, string>;
  body?: Buffer;
}

export interface HttpResponse {
  status: number;
  headers: IncomingHttpHeaders;
  /** Decompressed, and otherwise as served. */
  body: Buffer;
}

const DECODER_FACTORIES = new Map<string | undefined, () => Transform>([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

async function readBody(response: IncomingMessage, countBytes: (byteCount: number) => void): Promise<Buffer> {
  function assertSize(byteCount: number): void {
    if (byteCount <= URL_IMPORT_LIMITS.fileBytes) return;
    response.destroy();
    throw new AppError("limit", `it is larger than ${formatBytes(URL_IMPORT_LIMITS.fileBytes)}`);
  }
  assertSize(Number(response.headers["content-length"] ?? 0));
  const decoder = DECODER_FACTORIES.get(response.headers["content-encoding"])?.();
  // `pipeline` destroys `decoder` with any error, which the loop then throws.
  const stream: Readable = decoder ? pipeline(response, decoder, () => {}) : response;
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    byteCount += chunk.length;
    assertSize(byteCount);
    countBytes(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Sends one request, to `addresses` only or through the configured proxy, and follows no redirect. `countBytes` may throw to end the transfer. */
export async function sendHttpRequest(
  url: URL,
  { method, headers, body }: HttpRequest,
  options: { addresses: LookupAddress[]; signal: AbortSignal; countBytes(byteCount: number): void },
): Promise<HttpResponse> {
  const { addresses, signal, countBytes } = options;
  // An address on this machine or its network is reached directly.
  const proxyUrl = addresses.every(({ address }) => isPublicAddress(address)) && findProxyUrl(url.href);
  const ProxyAgent = url.protocol === "https:" ? HttpsProxyAgent : HttpProxyAgent;
  const requestOptions = {
    method,
    headers: { ...headers, "accept-encoding": "gzip, br" },
    signal,
    // A pooled socket could be connected to an address that was not checked for this request.
    agent: proxyUrl ? new ProxyAgent(proxyUrl) : false,
    lookup: proxyUrl ? undefined : createFixedLookup(addresses),
    // A development server has a self-signed certificate, and loopback traffic cannot be intercepted.
    rejectUnauthorized: Boolean(proxyUrl) || !addresses.every(({ address }) => /^(127\.|::1$)/.test(address)),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    (url.protocol === "https:" ? requestHttps : requestHttp)(url, requestOptions, resolve)
      .on("error", reject)
      .end(body),
  );
  return { status: response.statusCode ?? 0, headers: response.headers, body: await readBody(response, countBytes) };
}
