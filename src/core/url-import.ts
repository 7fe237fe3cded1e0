import { formatCount } from "./format";

const MB = 1024 * 1024;

export const URL_IMPORT_LIMITS = {
  pages: 50,
  requests: 5_000,
  fileBytes: 25 * MB,
  totalBytes: 250 * MB,
  redirects: 10,
  requestMs: 30_000,
  renderMs: 60_000,
} as const;

/** A copy with a lower `match` is reported as different from the live page. */
export const MIN_CLOSE_MATCH = 0.98;

const LOCAL_HOST_PATTERN = /^((.+\.)?localhost|[\d.]+|\[.+\])$/;
/** A name such as `index.html` or `Next.js` has the form of a domain. */
const FILE_EXTENSION_PATTERN = /\.(x?html?|zip|css|[jt]sx?|json|txt|md|png|jpe?g|gif|svg|webp|pdf|csv|php)$/;
const BARE_ADDRESS_PATTERN =
  /^(localhost|(\d{1,3}\.){3}\d{1,3}|\[[\da-f:]+\]|([\p{L}\p{N}-]+\.)+\p{L}{2,})(:\d+)?([/?#]|$)/iu;

/**
 * Returns the URL if all of `text` is one web address. Without a scheme, `https` is assumed, or `http` for `localhost`,
 * an IP address or an explicit port.
 */
export function parseWebAddress(text: string): URL | undefined {
  const address = text.trim();
  if (/\s/.test(address)) return undefined;
  if (/^https?:\/\//i.test(address)) return URL.canParse(address) ? new URL(address) : undefined;
  if (!BARE_ADDRESS_PATTERN.test(address) || !URL.canParse(`http://${address}`)) return undefined;
  const url = new URL(`http://${address}`);
  if (FILE_EXTENSION_PATTERN.test(url.hostname)) return undefined;
  const isPlainHttp = LOCAL_HOST_PATTERN.test(url.hostname) || !["", "443"].includes(url.port);
  return isPlainHttp ? url : new URL(`https://${address}`);
}

/** Returns `url` without its scheme, credentials, query and final slash. */
export function formatWebAddress({ host, pathname }: URL): string {
  return host + pathname.replace(/\/$/, "");
}

/** Rounds down, so that only an exact match is displayed as 100%. */
export function formatMatch(match: number): string {
  return `${Math.floor(match * 1000) / 10}%`;
}

export function describeUrlImport(result: { name?: string; match: number; copies: unknown[] }): string {
  const { name, match, copies } = result;
  const subject = copies.length > 1 ? "The least similar page" : "The copy";
  return `Imported ${formatCount(copies.length, "page")} from ${name}. ${subject} matches ${formatMatch(match)} of the live page’s pixels.`;
}
