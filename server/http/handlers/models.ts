import type { modelEndpoints } from "../../../src/core/api/endpoints/models";
import { nodeRegistry } from "../../../src/nodes";
import { suggestChange } from "../../assistant/assistant";
import { checkProvider } from "../../models/check";
import type { Models } from "../../models/types";
import type { EventLog } from "../../storage/events";
import type { Handlers } from "../router";

interface Dependencies {
  models: Models;
  events: EventLog;
}

export function createModelHandlers({ models, events }: Dependencies): Handlers<typeof modelEndpoints> {
  const { providers } = models;
  return {
    listModels: () => models.listModels(),
    setDefaultModel: async ({ role, body: { slug } }) => {
      await providers.setDefaultModel(role, slug && models.resolveModel(slug, role));
      events.emit({ type: "settings" });
      return providers.getProviderList();
    },
    listProviders: () => providers.getProviderList(),
    saveProvider: async ({ provider, body }) => {
      await providers.saveProvider(provider, body);
      events.emit({ type: "settings" });
      return providers.getProviderList();
    },
    removeProvider: async ({ provider }) => {
      await providers.removeProvider(provider);
      events.emit({ type: "settings" });
      return providers.getProviderList();
    },
    testProvider: async ({ provider }) => {
      const check = await checkProvider(models, provider);
      events.emit({ type: "settings" });
      return check;
    },
    askAssistant: ({ body }, context) => {
      // The request signal's abort reason is a string, which would be reported as an internal error. A second
      // controller replaces it with an `AbortError`.
      const abortController = new AbortController();
      context.req.raw.signal.addEventListener("abort", () => abortController.abort());
      return suggestChange(body, nodeRegistry, models, abortController.signal);
    },
  };
}
