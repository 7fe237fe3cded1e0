import { hash } from "node:crypto";
import { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";

/**
 * An agent reads files and edits them in separate requests, so each token is numbered by its content. Minified code is
 * not replaced, because an agent can read a long file in parts.
 */
export function createAgentTokens(): AssetSubstitution {
  return new AssetSubstitution({
    keepsCode: true,
    getTokenNumber: (content) => Number.parseInt(hash("sha256", content).slice(0, 10), 16),
  });
}
