import { AppError } from "../../../src/core/errors";
import { type Environment, getVariable } from "../../storage/environment";

/** The length of the hexadecimal label that identifies a site in a preview host name. */
export const SITE_LABEL_LENGTH = 32;

const SITE_LABEL_PATTERN = new RegExp(`^[0-9a-f]{${SITE_LABEL_LENGTH}}(?=\\.)`);
const LOCAL_HOSTNAMES = ["localhost", "127.0.0.1", "[::1]"];
/** These browsers resolve every subdomain of `localhost` themselves. Safari leaves that to the operating system. */
const SUBDOMAIN_BROWSER_PATTERN = /(Chrome|Firefox)\//;

/** Returns the site label of a `Host` header, or undefined if `host` is not a preview host. */
export function parseSiteLabel(host: string | undefined): string | undefined {
  return SITE_LABEL_PATTERN.exec(host ?? "")?.[0];
}

/** Returns `BURNISH_PREVIEW_URL`, whose subdomains a reverse proxy forwards to this server. Throws if it is invalid. */
export function getConfiguredPreviewUrl(environment: Environment): URL | undefined {
  const setting = getVariable(environment, "BURNISH_PREVIEW_URL");
  if (!setting) return undefined;
  if (/^https?:\/\/[a-z][a-z0-9.-]*(:\d+)?\/?$/i.test(setting) && URL.canParse(setting)) return new URL(setting);
  throw new AppError(
    "invalid",
    `BURNISH_PREVIEW_URL is “${setting}”. Set it to an address with no path, such as “https://previews.example.com”.`,
  );
}

/** Returns the `localhost` URL whose subdomains reach this server, or undefined if the client cannot resolve them. */
export function getLocalPreviewUrl(studioUrl: URL, userAgent = ""): URL | undefined {
  const canUseSubdomains = LOCAL_HOSTNAMES.includes(studioUrl.hostname) && SUBDOMAIN_BROWSER_PATTERN.test(userAgent);
  return canUseSubdomains ? new URL(`http://localhost:${studioUrl.port}`) : undefined;
}
