import ipaddr from "ipaddr.js";
import { isPublicAddress } from "../../render/network/addresses";

export interface AddressPolicy {
  /** The origin of the address that the designer typed. Undefined if an agent gave the address. */
  typedOrigin: string | undefined;
  isNetworkEnabled: boolean;
  /** The IP addresses of this machine's network interfaces. */
  machineAddresses: readonly string[];
  /** The host at which the designer reaches Burnish. It may be that of a proxy. */
  studioHost: string;
  isOwnPort(port: number): boolean;
}

export interface AddressRequest {
  url: URL;
  /** The IP addresses of `url.hostname`. It is empty if the name was not resolved. */
  addresses: readonly string[];
  /** Whether a proxy is trusted to resolve the name if `addresses` is empty. */
  canProxyResolve?: boolean;
  /** The origins of the page and of the redirects that led to `url`. It is empty for the typed address. */
  referrerOrigins: readonly string[];
}

export type Refusal =
  "protocol" | "own-server" | "not-typed" | "not-public" | "network-off" | "unknown-host" | "reserved";

const LOCAL_NETWORK_RANGES = ["private", "uniqueLocal", "carrierGradeNat"];

/** `ipaddr.process` converts an IPv4-mapped IPv6 address to IPv4, so that both forms are classified alike. */
function getRange(address: string): string {
  return ipaddr.process(address).range();
}

function isMachineAddress(address: string, { machineAddresses }: AddressPolicy): boolean {
  const normalizeAddress = (text: string): string => ipaddr.process(text).toNormalizedString();
  return (
    ["loopback", "unspecified"].includes(getRange(address)) ||
    machineAddresses.map(normalizeAddress).includes(normalizeAddress(address))
  );
}

function isOwnServer({ url, addresses }: AddressRequest, policy: AddressPolicy): boolean {
  if (url.host === policy.studioHost.toLowerCase()) return true;
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  const isOwnPort = policy.isOwnPort(port) || policy.studioHost.endsWith(`:${port}`);
  return isOwnPort && addresses.some((address) => isMachineAddress(address, policy));
}

/** Whether `url` has the typed origin, and no other origin had a part in requesting it. */
export function isTypedOrigin(url: URL, referrerOrigins: readonly string[], { typedOrigin }: AddressPolicy): boolean {
  return [url.origin, ...referrerOrigins].every((origin) => origin === typedOrigin);
}

/** Returns the reason why an import must not send `request`, or undefined if it may. */
export function findRefusal(request: AddressRequest, policy: AddressPolicy): Refusal | undefined {
  const { url, addresses, referrerOrigins } = request;
  if (!/^https?:$/.test(url.protocol)) return "protocol";
  if (isOwnServer(request, policy)) return "own-server";
  if (addresses.length === 0 && !policy.isNetworkEnabled) return "network-off";
  // A proxy could resolve the name to a private address, so an agent's import does not use it for that.
  if (addresses.length === 0) return request.canProxyResolve && policy.typedOrigin ? undefined : "unknown-host";

  const remoteAddresses = addresses.filter((address) => !isMachineAddress(address, policy));
  const nonPublicAddresses = remoteAddresses.filter((address) => !isPublicAddress(address));
  if (nonPublicAddresses.some((address) => !LOCAL_NETWORK_RANGES.includes(getRange(address)))) return "reserved";
  const isLocal = remoteAddresses.length < addresses.length || nonPublicAddresses.length > 0;
  if (isLocal && !isTypedOrigin(url, referrerOrigins, policy)) return policy.typedOrigin ? "not-typed" : "not-public";
  return remoteAddresses.length > 0 && !policy.isNetworkEnabled ? "network-off" : undefined;
}
