import { AppError } from "../../../src/core/errors";
import { type Environment, getVariable } from "../../storage/environment";

/**
 * Returns true if pages may load from the public internet. Throws on an unknown value, so that a typo in `off` does not
 * enable the network.
 */
export function isPageNetworkEnabled(environment: Environment): boolean {
  const setting = getVariable(environment, "BURNISH_PAGE_NETWORK") ?? "public";
  const mode = setting.trim().toLowerCase();
  if (mode === "public" || mode === "off") return mode === "public";
  throw new AppError("invalid", `BURNISH_PAGE_NETWORK is “${setting}”. Set it to “public” or “off”.`);
}
