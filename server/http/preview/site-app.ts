import { Hono } from "hono";
import { isPagePath } from "../../../src/core/site-paths";
import { serveFile } from "../../render/network/static-files";
import { buildFrameEditorScript } from "../../sites/frame-editor";
import { buildPickerScript } from "../../sites/picker";
import type { SitePage } from "../../sites/site";
import { isNavigation } from "../access";
import { toErrorResponse } from "../response";

const DOCTYPE_PATTERN = /^(?:\s|<!--(?:(?!-->).)*-->|<\?[^>]*>)*<!doctype[^>]*>/is;

const NOT_FOUND_PAGE = `<!doctype html><html lang="en"><title>Not found</title>
<body style="margin:30vh 24px;font:22px/1.5 system-ui,sans-serif;text-align:center">
<p>The site has no page at this address.</p><p><a href="/">Go to its first page</a></p>`;

/** Inserts the picker before the page's scripts and policy, but after the doctype, which sets the layout mode. */
function injectPickerScript(html: string, path: string | null): string {
  const index = DOCTYPE_PATTERN.exec(html.slice(0, 20_000))?.[0].length ?? 0;
  // The editor is first, because the studio accepts its handshake only as the first message of a frame.
  const scripts = `<script>${buildFrameEditorScript()}</script><script>${buildPickerScript(path)}</script>`;
  return html.slice(0, index) + scripts + html.slice(index);
}

/** Serves the site of `entryPage` as the renderer does, under the Content Security Policy `policy`. */
export function createSiteApp(entryPage: SitePage, policy: string): Hono {
  const commonHeaders = {
    "Content-Security-Policy": policy,
    // Without this, a page on another origin could load a script or an image of this site, and so learn its content.
    "Cross-Origin-Resource-Policy": "same-origin",
    // A page that never yields then blocks only its own process, also where its origin differs only in the port.
    "Origin-Agent-Cluster": "?1",
    "Referrer-Policy": "same-origin",
    // A port can later belong to another site.
    "Cache-Control": "no-store",
  };
  return new Hono().onError(toErrorResponse).all("*", async ({ req: request }) => {
    // A service worker would outlive the preview, and could replace the pages that it shows.
    if (request.header("Service-Worker")) return new Response(null, { status: 403, headers: commonHeaders });
    const { method, url } = request;
    const { status, headers, body, path } = await serveFile(entryPage, {
      method,
      url: new URL(url),
      range: request.header("Range"),
    });
    const isPage = path !== undefined && isPagePath(path);
    // A page that a script fetches stays unchanged.
    if (!isNavigation(request) || !(isPage || status === 404))
      return new Response(body as Uint8Array<ArrayBuffer> | undefined, {
        status,
        headers: { ...headers, ...commonHeaders },
      });
    const html = isPage
      ? injectPickerScript(await entryPage.site.readText(path), path)
      : injectPickerScript(NOT_FOUND_PAGE, null);
    return new Response(html, {
      status: isPage ? 200 : 404,
      headers: { "Content-Type": "text/html; charset=utf-8", ...commonHeaders },
    });
  });
}
