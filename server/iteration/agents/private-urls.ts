import { isIP } from "node:net";
import { isPublicAddress } from "../../render/network/addresses";

const URL_AUTHORITY = /(?:\b(?:https?|wss?):|(?<=["'(=,]\s?))\/\/[\w.:@%[\]-]+/gi;
const LOCAL_NAME = /^[^.]+\.?$|\.(localhost|local|internal|lan|home\.arpa)\.?$/;

function listPrivateHosts(text: string): string[] {
  return (text.match(URL_AUTHORITY) ?? []).flatMap((match) => {
    const href = `http:${match.slice(match.indexOf("//"))}`;
    if (!URL.canParse(href)) return [];
    const { host, hostname } = new URL(href);
    const address = hostname.replace(/^\[|\]$/g, "");
    // Without a scheme, `//name` is more often a script's comment than an address.
    const isLocalName = LOCAL_NAME.test(hostname) && (!match.startsWith("//") || hostname.includes("localhost"));
    return (isIP(address) ? !isPublicAddress(address) : isLocalName) ? host : [];
  });
}

/**
 * Returns a host on this computer or its network that a URL in `newText` names and none in `oldText` does. The renderer
 * never reaches one, but a live preview runs in the designer's own browser.
 */
export function findAddedPrivateHost(oldText: string, newText: string): string | undefined {
  const oldHosts = new Set(listPrivateHosts(oldText));
  return listPrivateHosts(newText).find((host) => !oldHosts.has(host));
}
