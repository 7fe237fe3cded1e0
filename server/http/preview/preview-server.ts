import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono, type HonoRequest, type MiddlewareHandler } from "hono";
import { LRUCache } from "lru-cache";
import { AppError } from "../../../src/core/errors";
import { getPageUrlPath } from "../../render/network/static-files";
import { buildSitePolicy } from "../../sites/preview-policy";
import { loadPage } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { Environment } from "../../storage/environment";
import { createAccessMiddleware } from "../access";
import { toErrorResponse } from "../response";
import { getConfiguredPreviewUrl, getLocalPreviewUrl, parseSiteLabel, SITE_LABEL_LENGTH } from "./hosts";
import { createSiteApp } from "./site-app";

/** The number of sites that are served at once. Opening another one closes the least recently used. */
const MAX_OPEN_SITES = 64;

/** Where the studio listens, and the token that it requires. */
export interface ListenAddress {
  host: string;
  /** Returns undefined until the server listens. */
  getPort(): number | undefined;
  token: string | undefined;
}

interface OpenSite {
  app: Hono;
  /** Set once a client has needed a port for the site. */
  server?: Server;
}

/**
 * Serves each page value from an origin of its own, so that root-relative URLs and storage work, and the browser's
 * same-origin policy separates it from the studio and from other sites. The origin is a subdomain on the studio's port
 * if the client can resolve one, and otherwise another port on the studio's host.
 */
export class PreviewServer {
  /** A subdomain does not receive the token cookie, so its label must be unguessable. */
  readonly #labelSecret = randomBytes(32);
  readonly #configuredUrl: URL | undefined;
  readonly #sitesByLabel = new LRUCache<string, OpenSite>({
    max: MAX_OPEN_SITES,
    dispose: ({ server }) => server?.close().closeAllConnections(),
  });

  constructor(
    private readonly assets: AssetStore,
    private readonly environment: Environment,
    private readonly address: ListenAddress,
  ) {
    this.#configuredUrl = getConfiguredPreviewUrl(environment);
  }

  /** Handles every request to a preview subdomain, so that none reaches the studio or the API. */
  readonly middleware: MiddlewareHandler = async ({ req: request }, next) => {
    const label = parseSiteLabel(request.header("Host"));
    if (!label) return next();
    const site = this.#sitesByLabel.get(label);
    if (!site) throw new AppError("not-found", "This preview has expired. Open the page again in the studio.");
    return site.app.fetch(request.raw);
  };

  /** Starts serving the page value `assetId`, and returns the URL of its page `path` for the sender of `request`. */
  async openPage(request: HonoRequest, assetId: string, path: string | undefined): Promise<string> {
    const page = await loadPage(this.assets, assetId, path);
    const entryPage = await page.site.getPage();
    const label = createHmac("sha256", this.#labelSecret).update(assetId).digest("hex").slice(0, SITE_LABEL_LENGTH);
    const site = this.#sitesByLabel.get(label) ?? { app: createSiteApp(entryPage, buildSitePolicy(this.environment)) };
    this.#sitesByLabel.set(label, site);
    const parentUrl = this.#getParentUrl(request);
    const origin = parentUrl
      ? `${parentUrl.protocol}//${label}.${parentUrl.host}`
      : `http://${new URL(request.url).hostname}:${await this.#listenForSite(site)}`;
    return origin + getPageUrlPath(page);
  }

  /** Returns the CSP source that matches the preview origins for the sender of `request`. */
  getFrameSource(request: HonoRequest): string {
    const parentUrl = this.#getParentUrl(request);
    if (parentUrl) return `${parentUrl.protocol}//*.${parentUrl.host}`;
    const { hostname } = new URL(request.url);
    // A CSP host source cannot contain an IPv6 address.
    return /^[a-z0-9.-]+$/.test(hostname) ? `http://${hostname}:*` : "http:";
  }

  /** Returns true for the studio's port and for the port of any preview. */
  isOwnPort(port: number): boolean {
    const previewPorts = [...this.#sitesByLabel.values()].map(({ server }) => server && getServerPort(server));
    return [this.address.getPort(), ...previewPorts].includes(port);
  }

  close(): void {
    this.#sitesByLabel.clear();
  }

  #getParentUrl(request: HonoRequest): URL | undefined {
    return this.#configuredUrl ?? getLocalPreviewUrl(new URL(request.url), request.header("User-Agent"));
  }

  /** A port can be guessed, so it has the studio's access control. Browsers send the token cookie to every port. */
  async #listenForSite(site: OpenSite): Promise<number | undefined> {
    if (!site.server) {
      const app = new Hono()
        .onError(toErrorResponse)
        .use(createAccessMiddleware(this.address.token))
        .route("/", site.app);
      site.server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
      site.server.listen(0, this.address.host);
    }
    if (!site.server.listening) await once(site.server, "listening");
    return getServerPort(site.server);
  }
}

export function getServerPort(server: Server): number | undefined {
  return (server.address() as AddressInfo | null)?.port;
}
