import { SITE_SANDBOX_FLAGS } from "../../src/core/iteration/picker";
import { isPageNetworkEnabled } from "../render/network/page-network";
import type { Environment } from "../storage/environment";

function getPageSources(environment: Environment): string {
  return `'unsafe-inline' 'unsafe-eval' data: blob:${isPageNetworkEnabled(environment) ? " https:" : ""}`;
}

/** Returns a CSP that runs an untrusted page or SVG in an opaque origin, with no access to the studio's URL. */
export function buildPreviewPolicy(environment: Environment): string {
  return `sandbox allow-scripts; default-src ${getPageSources(environment)}; form-action 'none'`;
}

/** Returns the CSP of a site that has an origin of its own. A form fires its `submit` event, but sends nothing. */
export function buildSitePolicy(environment: Environment): string {
  return `sandbox ${SITE_SANDBOX_FLAGS}; default-src 'self' ${getPageSources(environment)}; form-action 'none'`;
}
