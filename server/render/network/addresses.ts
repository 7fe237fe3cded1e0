import type { LookupAddress, lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";

const GLOBAL_IPV6_RANGE = ipaddr.parseCIDR("2000::/3");

/** Returns true if `address` is a public unicast IP address. IPv6 addresses that embed an IPv4 address are rejected. */
export function isPublicAddress(address: string): boolean {
  if (!ipaddr.isValid(address)) return false;
  const parsedAddress = ipaddr.parse(address);
  return (
    parsedAddress.range() === "unicast" && (parsedAddress.kind() === "ipv4" || parsedAddress.match(GLOBAL_IPV6_RANGE))
  );
}

/** Returns a DNS lookup that always gives `addresses`, which must not be empty. */
export function createFixedLookup(addresses: LookupAddress[]): LookupFunction & typeof lookup {
  const { address, family } = addresses[0] as LookupAddress;
  const lookUpCheckedAddress: LookupFunction = (_name, { all }, callback) =>
    process.nextTick(() => (all ? callback(null, addresses) : callback(null, address, family)));
  return lookUpCheckedAddress as LookupFunction & typeof lookup;
}
