import { getProxyForUrl } from "proxy-from-env";
import type { ProxyAgent } from "undici";

const LOOPBACK_HOST = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;
const agentsByProxyUrl = new Map<string, ProxyAgent>();

/** Returns the proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` give for `url`. This machine is reached directly. */
export function findProxyUrl(url: string): string | undefined {
  return (!LOOPBACK_HOST.test(new URL(url).hostname) && getProxyForUrl(url)) || undefined;
}

/**
 * Whether the proxy may resolve the host of `url` if this machine cannot. Burnish then cannot check that the address is
 * public, so this needs `BURNISH_PROXY_DNS=on`.
 */
export function canProxyResolve(url: string): boolean {
  return process.env.BURNISH_PROXY_DNS === "on" && findProxyUrl(url) !== undefined;
}

/** Returns the `fetch` options that send `url` through its proxy. Node 20 does not read the proxy variables itself. */
export async function getProxyOptions(url: string): Promise<object> {
  const proxyUrl = findProxyUrl(url);
  if (!proxyUrl) return {};
  const dispatcher = agentsByProxyUrl.get(proxyUrl) ?? new (await import("undici")).ProxyAgent(proxyUrl);
  agentsByProxyUrl.set(proxyUrl, dispatcher);
  return { dispatcher };
}
