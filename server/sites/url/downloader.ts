import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { setMaxListeners } from "node:events";
import { isIP } from "node:net";
import { unescape as decodePercent } from "node:querystring";
import PQueue from "p-queue";
import { AppError, type ErrorCode } from "../../../src/core/errors";
import { formatBytes } from "../../../src/core/format";
import { URL_IMPORT_LIMITS } from "../../../src/core/url-import";
import { raceWithSignal } from "../../render/timeout";
import { canProxyResolve, findProxyUrl } from "../../storage/proxy-settings";
import { type AddressPolicy, findRefusal, isTypedOrigin, type Refusal } from "./address-rules";
import { type HttpRequest, type HttpResponse, sendHttpRequest } from "./http-request";

export interface Download extends HttpResponse {
  /** The address after any redirect. */
  url: URL;
  /** The origins that responded with a redirect. */
  redirectOrigins: string[];
  /** The lower-case MIME type, without parameters. */
  mimeType: string;
}

export interface DownloadOptions extends Partial<HttpRequest> {
  /** The origins of the pages that led to the request. */
  referrerOrigins: readonly string[];
  /** Whether a script sends the request. A server may then answer differently than for a file at the same URL. */
  isData?: boolean;
}

/** `message` is a clause that follows the name of the file. `url` is the address that failed, after any redirect. */
export class DownloadError extends AppError {
  constructor(
    code: ErrorCode,
    message: string,
    readonly url: URL,
  ) {
    super(code, message);
  }
}

const MAX_CONCURRENT_REQUESTS = 12;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** Font services choose the format by the browser's name and version. */
const USER_AGENT =
  "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36 Burnish";
/** Headers of the browser's request that would make a response partial or empty, or that apply to one connection. */
const OMITTED_HEADER_PATTERN = /^(range|if-.+|host|connection|content-length|cookie|proxy-.+|:.+)$/;
const LOOPBACK_ADDRESSES = [
  { address: "127.0.0.1", family: 4 },
  { address: "::1", family: 6 },
];

const REFUSALS: Record<Refusal, [ErrorCode, string]> = {
  protocol: ["invalid", "it is not an http or https address"],
  "own-server": ["forbidden", "it is Burnish’s own address"],
  "not-typed": ["forbidden", "it is on this computer or its network, and is not the origin that you typed"],
  "not-public": ["forbidden", "it is on this computer or its network, which only the designer may import from"],
  "network-off": ["forbidden", "BURNISH_PAGE_NETWORK is “off”, which allows only a typed address on this computer"],
  "unknown-host": ["unreachable", "its host name was not found"],
  reserved: ["forbidden", "it is a reserved address"],
};
const PROXY_DNS_REMEDY = "If only your proxy can look it up, set BURNISH_PROXY_DNS=on and start Burnish again";

function describeSocketError({ code = "", message }: NodeJS.ErrnoException): string {
  if (code === "ECONNREFUSED") return "no server is listening there";
  if (code === "EPROTO") return "its server does not use https";
  return /CERT|SIGNATURE/.test(code)
    ? `its certificate is not valid (${code})`
    : `the connection failed (${code || message})`;
}

export function isHtml({ mimeType, body }: Download): boolean {
  return (
    /^(text\/html|application\/xhtml\+xml)$/.test(mimeType) ||
    (!mimeType && /^\s*</.test(body.toString("utf8", 0, 512)))
  );
}

/** Sends all requests of one import, within the address rules and `URL_IMPORT_LIMITS`. A URL is downloaded once. */
export class Downloader {
  readonly #queue = new PQueue({ concurrency: MAX_CONCURRENT_REQUESTS });
  readonly #downloads = new Map<string, Promise<Download>>();
  /** Each host name is resolved once, so that its addresses cannot change during the import. */
  readonly #addressesByHost = new Map<string, Promise<LookupAddress[]>>();
  readonly #cookiesByOrigin = new Map<string, Map<string, string>>();
  /** The user name and password in the typed address, for HTTP Basic authentication. */
  readonly #credentials: string | undefined;
  #requestCount = 0;
  #byteCount = 0;

  constructor(
    { username, password }: URL,
    private readonly policy: AddressPolicy,
    private readonly signal: AbortSignal,
  ) {
    setMaxListeners(0, signal);
    this.#credentials = username ? decodePercent(`${username}:${password}`) : undefined;
  }

  /** Follows redirects, and resolves for any final status. Rejects with a `DownloadError` if there is no response. */
  download(url: URL, options: DownloadOptions): Promise<Download> {
    const { method = "GET", isData = false, referrerOrigins } = options;
    const startDownload = (): Promise<Download> => this.#queue.add(() => this.#followRedirects(url, options));
    if (method !== "GET") return startDownload();
    const key = `${isData} ${isTypedOrigin(url, referrerOrigins, this.policy)} ${url.origin}${url.pathname}${url.search}`;
    const download = this.#downloads.get(key) ?? startDownload();
    this.#downloads.set(key, download);
    return download;
  }

  async #followRedirects(firstUrl: URL, options: DownloadOptions): Promise<Download> {
    const redirectOrigins: string[] = [];
    const headers = Object.entries(options.headers ?? {}).filter(([name]) => !OMITTED_HEADER_PATTERN.test(name));
    let request: HttpRequest = {
      method: options.method ?? "GET",
      headers: Object.fromEntries(headers),
      body: options.body,
    };
    let url = new URL(firstUrl);
    for (let redirectCount = 0; redirectCount <= URL_IMPORT_LIMITS.redirects; redirectCount++) {
      Object.assign(url, { username: "", password: "" });
      const response = await this.#sendRequest(url, request, [...options.referrerOrigins, ...redirectOrigins]);
      const { location, "content-type": contentType = "" } = response.headers;
      if (!REDIRECT_STATUSES.includes(response.status) || !location || !URL.canParse(location, url))
        return { ...response, url, redirectOrigins, mimeType: contentType.replace(/;.*/s, "").trim().toLowerCase() };
      redirectOrigins.push(url.origin);
      url = new URL(location, url);
      if (url.origin !== firstUrl.origin) delete request.headers.authorization;
      if (response.status < 307) request = { method: "GET", headers: request.headers };
    }
    throw new DownloadError("unreachable", `it redirects more than ${URL_IMPORT_LIMITS.redirects} times`, firstUrl);
  }

  async #sendRequest(url: URL, request: HttpRequest, referrerOrigins: string[]): Promise<HttpResponse> {
    this.signal.throwIfAborted();
    const isTyped = isTypedOrigin(url, referrerOrigins, this.policy);
    const addresses = await raceWithSignal(this.#resolveHost(url, isTyped), this.signal);
    const refusal = findRefusal(
      {
        url,
        addresses: addresses.map(({ address }) => address),
        referrerOrigins,
        canProxyResolve: canProxyResolve(url.href),
      },
      this.policy,
    );
    if (refusal === "unknown-host" && findProxyUrl(url.href))
      throw new DownloadError("unreachable", `${REFUSALS[refusal][1]}. ${PROXY_DNS_REMEDY}`, url);
    if (refusal) throw new DownloadError(...REFUSALS[refusal], url);
    if (++this.#requestCount > URL_IMPORT_LIMITS.requests)
      throw new DownloadError("limit", `the import reached its limit of ${URL_IMPORT_LIMITS.requests} requests`, url);

    const cookies = this.#cookiesByOrigin.get(url.origin) ?? new Map<string, string>();
    this.#cookiesByOrigin.set(url.origin, cookies);
    const headers: HttpRequest["headers"] = { accept: "*/*", ...request.headers, "user-agent": USER_AGENT };
    if (cookies.size > 0) headers.cookie = [...cookies.values()].join("; ");
    if (isTyped && this.#credentials)
      headers.authorization ??= `Basic ${Buffer.from(this.#credentials).toString("base64")}`;
    const timeoutSignal = AbortSignal.timeout(URL_IMPORT_LIMITS.requestMs);
    try {
      const signal = AbortSignal.any([this.signal, timeoutSignal]);
      const response = await sendHttpRequest(
        url,
        { ...request, headers },
        { addresses, signal, countBytes: this.#countBytes },
      );
      for (const cookie of response.headers["set-cookie"] ?? [])
        cookies.set(cookie.replace(/=.*/s, ""), cookie.replace(/;.*/s, ""));
      return response;
    } catch (error) {
      this.signal.throwIfAborted();
      if (error instanceof AppError) throw new DownloadError(error.code, error.message, url);
      if (timeoutSignal.aborted)
        throw new DownloadError("timeout", `it took more than ${URL_IMPORT_LIMITS.requestMs / 1000} s`, url);
      throw new DownloadError("unreachable", describeSocketError(error as Error), url);
    }
  }

  readonly #countBytes = (byteCount: number): void => {
    this.#byteCount += byteCount;
    if (this.#byteCount > URL_IMPORT_LIMITS.totalBytes)
      throw new AppError("limit", `the import reached its limit of ${formatBytes(URL_IMPORT_LIMITS.totalBytes)}`);
  };

  async #resolveHost({ hostname }: URL, isTyped: boolean): Promise<LookupAddress[]> {
    if (/(^|\.)localhost\.?$/.test(hostname)) return LOOPBACK_ADDRESSES;
    const host = hostname.replace(/^\[|\]$/g, "");
    // With the page network off, a page must not cause a DNS query. The typed name may be an alias of this machine.
    if (!host || (!this.policy.isNetworkEnabled && !isTyped && !isIP(host))) return [];
    const addresses = this.#addressesByHost.get(host) ?? lookup(host, { all: true }).catch(() => []);
    this.#addressesByHost.set(host, addresses);
    return addresses;
  }
}
