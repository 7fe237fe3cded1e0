import { formatCount } from "../../src/core/format";
import type { ProviderCheck, ProviderState, Service } from "../../src/core/models";
import { normalizeError } from "../storage/normalize-error";
import type { Models } from "./types";

export async function checkProvider(models: Models, provider: Service): Promise<ProviderCheck> {
  try {
    const { length: modelCount } = await models.testConnection(provider);
    const hint = provider === "local" ? " Choose one on a node, or as a default." : "";
    return modelCount > 0
      ? { ok: true, message: `It answers, with ${formatCount(modelCount, "model")}.${hint}` }
      : { ok: false, message: "It answers, but offers no model that Burnish can use. Install or enable one there." };
  } catch (error) {
    return { ok: false, message: normalizeError(error).message };
  }
}

/** Returns the state of every provider, with a free connection test for each configured one. */
export function checkProviders(models: Models): Promise<(ProviderState & { check?: ProviderCheck })[]> {
  return Promise.all(
    models.providers
      .getProviderList()
      .providers.map(async (state) =>
        state.source ? { ...state, check: await checkProvider(models, state.provider) } : state,
      ),
  );
}
