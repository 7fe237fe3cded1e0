import { lookup } from "node:dns/promises";
import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import { type PrepareRequestFunctionOpts, type PrepareRequestFunctionResult, RequestError, Server } from "proxy-chain";
import { canProxyResolve, findProxyUrl } from "../../storage/proxy-settings";
import { createFixedLookup, isPublicAddress } from "./addresses";
import type { PageOrigin } from "./page-origin";

/** Errors of the proxy itself have this status or a higher one. */
export const PROXY_ERROR_STATUS = 590;
/** A socket that is idle for this long is closed, so that the page still renders without that resource. */
const SOCKET_TIMEOUT_MS = 4_000;
const RETRY_DELAY_MS = 1_000;

/**
 * The HTTP proxy for all browser traffic. It serves the pages being rendered, and forwards other requests only to
 * public addresses.
 */
export class EgressProxy {
  private readonly originsByDomain = new Map<string, PageOrigin>();
  private readonly timedOutUrls = new Set<string | undefined>();
  private readonly timeoutListeners = new WeakMap<Socket, () => void>();
  private readonly server = new Server({
    host: "127.0.0.1",
    port: 0,
    prepareRequestFunction: (request) => this.prepareRequest(request),
  });

  constructor(readonly isNetworkEnabled: boolean) {}

  async listen(): Promise<string> {
    await this.server.listen();
    return `http://127.0.0.1:${this.server.port}`;
  }

  addOrigin(origin: PageOrigin): void {
    this.originsByDomain.set(origin.domain, origin);
  }

  removeOrigin(origin: PageOrigin): void {
    this.originsByDomain.delete(origin.domain);
  }

  close(): Promise<void> {
    return this.server.close(true);
  }

  /**
   * Closes the socket after `SOCKET_TIMEOUT_MS`. Chromium retries at once on each open connection, so a URL that timed
   * out is rejected for `RETRY_DELAY_MS`.
   */
  private setSocketTimeout({ socket, url }: IncomingMessage): void {
    const { bytesWritten } = socket;
    // A socket serves many requests, and only the listener of the latest applies.
    const previousListener = this.timeoutListeners.get(socket);
    if (previousListener) socket.off("timeout", previousListener);
    const handleTimeout = (): void => {
      if (socket.bytesWritten === bytesWritten) {
        this.timedOutUrls.add(url);
        setTimeout(() => this.timedOutUrls.delete(url), RETRY_DELAY_MS).unref();
      }
      socket.destroy();
    };
    this.timeoutListeners.set(socket, handleTimeout);
    socket.setTimeout(SOCKET_TIMEOUT_MS, handleTimeout);
  }

  private async prepareRequest(options: PrepareRequestFunctionOpts): Promise<PrepareRequestFunctionResult> {
    const { request, hostname, port, isHttp } = options;
    const origin = isHttp && this.originsByDomain.get(hostname.slice(hostname.indexOf(".") + 1));
    if (origin) {
      request.socket.setTimeout(0);
      return { customResponseFunction: () => origin.respond(request) };
    }

    if (this.timedOutUrls.has(request.url)) throw new RequestError("", PROXY_ERROR_STATUS);
    this.setSocketTimeout(request);
    const host = hostname.replace(/^\[|\]$/g, "");
    const addresses = this.isNetworkEnabled ? await lookup(host, { all: true }).catch(() => []) : [];
    const url = isHttp ? (request.url ?? "") : `https://${hostname}:${port}`;
    const isResolvable = addresses.length > 0 || (this.isNetworkEnabled && canProxyResolve(url));
    if (!isResolvable || !addresses.every(({ address }) => isPublicAddress(address)))
      throw new RequestError("", PROXY_ERROR_STATUS);
    const upstreamProxyUrl = findProxyUrl(url);
    if (upstreamProxyUrl) return { upstreamProxyUrl };
    // A second DNS lookup could return other addresses, so connect only to the validated `addresses`.
    return { dnsLookup: createFixedLookup(addresses) };
  }
}
