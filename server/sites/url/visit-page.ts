import { AppError } from "../../../src/core/errors";
import { formatWebAddress, URL_IMPORT_LIMITS } from "../../../src/core/url-import";
import type { Renderer } from "../../render/types";
import { sharp } from "../../storage/assets/sharp";
import { type Download, DownloadError, type Downloader, isHtml } from "./downloader";
import { type RenderedPage, renderLivePage } from "./live-page";

export interface VisitedPage extends RenderedPage {
  source: Download;
  /** The origins that led to the page, and its own. They are the referrers of the page's files. */
  referrerOrigins: string[];
}

interface VisitContext {
  downloader: Downloader;
  renderer: Renderer;
  signal: AbortSignal;
}

const PAGE_REQUEST_HEADERS = { accept: "text/html,application/xhtml+xml,*/*;q=0.8", "accept-language": "en, *;q=0.5" };
const LOGIN_URL_PATTERN = /(^|[/._-])(log[-_]?[io]n|sign[-_]?in|sso|oauth2?|auth|authorize|password)($|[/._-])/i;
const SAVE_REMEDY = "Open it in your browser, save it as a complete web page, and drop the file with its folder here.";

/** The response is not a page. A link to such a file is not a failure of the import. */
export class NotHtmlError extends AppError {}

async function downloadPage(url: URL, referrerOrigins: string[], downloader: Downloader): Promise<Download> {
  const name = formatWebAddress(url);
  const source = await downloader.download(url, { referrerOrigins, headers: PAGE_REQUEST_HEADERS }).catch((error) => {
    if (!(error instanceof DownloadError)) throw error;
    const redirectNote = error.url.origin === url.origin ? "" : `it redirects to ${formatWebAddress(error.url)}, and `;
    throw new AppError(error.code, `Cannot import ${name}: ${redirectNote}${error.message}.`);
  });
  const { status, mimeType, headers } = source;
  const statusMessage = `Cannot import ${name}: its server answered with status ${status}.`;
  if (status === 404 || status === 410)
    throw new AppError("not-found", `${statusMessage} There is no such page. Check the address.`);
  if (status === 401 && /^basic/i.test(headers["www-authenticate"] ?? ""))
    throw new AppError(
      "invalid",
      `${statusMessage} It needs a password. Write it as ${url.protocol}//name:password@${name}.`,
    );
  if (status === 401 || status === 403)
    throw new AppError("invalid", `${statusMessage} It needs a login, or refuses programs. ${SAVE_REMEDY}`);
  if (status !== 200) throw new AppError("unreachable", `${statusMessage} Try again later.`);
  if (isHtml(source)) return source;
  throw new NotHtmlError(
    "invalid",
    `Cannot import ${name}: it is ${mimeType || "a file of unknown type"}, not an HTML page. Download the file, and drop it here.`,
  );
}

/** A login page that was requested by its own address is imported like any other. */
function assertNoLoginRedirect(requestedUrl: URL, { url: finalHref, hasPasswordField }: RenderedPage): void {
  const finalUrl = new URL(finalHref);
  const getRoute = ({ pathname, hash }: URL): string =>
    pathname.replace(/\/$/, "") + (hash.startsWith("#/") ? hash : "");
  const isLoginUrl = (url: URL): boolean => LOGIN_URL_PATTERN.test(url.hostname + getRoute(url));
  const isRedirectedToForm = hasPasswordField && getRoute(finalUrl) !== getRoute(requestedUrl);
  if (isLoginUrl(requestedUrl) || !(isLoginUrl(finalUrl) || isRedirectedToForm)) return;
  throw new AppError(
    "invalid",
    `Cannot import ${formatWebAddress(requestedUrl)}: it redirects to the login page ${formatWebAddress(finalUrl)}. ${SAVE_REMEDY}`,
  );
}

/** A blank copy would match a blank page exactly. */
async function assertNotBlank(url: URL, { visibleText, screenshot, firstFailure }: RenderedPage): Promise<void> {
  if (visibleText.trim()) return;
  const { channels } = await sharp(screenshot).stats();
  if (channels.some(({ min, max }) => min !== max)) return;
  const cause = firstFailure
    ? ` It could not load ${formatWebAddress(firstFailure.url)}: ${firstFailure.message}.`
    : "";
  throw new AppError(
    "render-failed",
    `Cannot import ${formatWebAddress(url)}: it renders blank.${cause} ${SAVE_REMEDY}`,
  );
}

/** Downloads and renders the page at `requestedUrl`. Follows redirects by the server, a script or a `<meta>` refresh. */
export async function visitPage(requestedUrl: URL, linkOrigins: string[], context: VisitContext): Promise<VisitedPage> {
  let [url, referrerOrigins] = [requestedUrl, linkOrigins];
  for (let redirectCount = 0; redirectCount <= URL_IMPORT_LIMITS.redirects; redirectCount++) {
    const download = await downloadPage(url, referrerOrigins, context.downloader);
    // A fragment selects the view of some client-side routers.
    const source = { ...download, url: new URL(url.hash, download.url) };
    referrerOrigins = [...referrerOrigins, ...source.redirectOrigins, source.url.origin];
    const page = await renderLivePage(source, referrerOrigins, context);
    const { redirectUrl = "" } = page;
    if (!/^https?:/.test(redirectUrl) || redirectUrl === page.url) {
      assertNoLoginRedirect(requestedUrl, page);
      await assertNotBlank(requestedUrl, page);
      return { ...page, source, referrerOrigins };
    }
    url = new URL(redirectUrl);
  }
  throw new AppError(
    "unreachable",
    `Cannot import ${formatWebAddress(requestedUrl)}: it redirects more than ${URL_IMPORT_LIMITS.redirects} times.`,
  );
}
