import { z } from "zod";
import { assistantRequestSchema, suggestionSchema } from "../../assistant";
import { MODEL_ROLES, modelListSchema, providerCheckSchema, providerListSchema, SERVICES } from "../../models";
import type { EndpointTable } from "../endpoint";

const providerParams = { provider: z.enum(SERVICES) };

export const modelEndpoints = {
  listModels: {
    method: "GET",
    path: "/models",
    summary: "Lists the models with their prices, and the default for each role.",
    response: modelListSchema,
  },
  setDefaultModel: {
    method: "PUT",
    path: "/models/defaults/:role",
    summary: "Sets the default model for a role.",
    description: "An empty `slug` lets Burnish choose the model.",
    params: { role: z.enum(MODEL_ROLES) },
    body: z.strictObject({ slug: z.string().trim() }),
    response: providerListSchema,
  },
  listProviders: {
    method: "GET",
    path: "/providers",
    summary: "Lists which providers are set up, and where.",
    description: "No response contains any part of a key.",
    response: providerListSchema,
  },
  saveProvider: {
    method: "PUT",
    path: "/providers/:provider",
    summary: "Saves a provider's key or address.",
    params: providerParams,
    body: z.strictObject({ key: z.string().trim().optional(), address: z.string().trim().optional() }),
    response: providerListSchema,
  },
  removeProvider: {
    method: "DELETE",
    path: "/providers/:provider",
    summary: "Removes a provider's saved key and address.",
    params: providerParams,
    response: providerListSchema,
  },
  testProvider: {
    method: "POST",
    path: "/providers/:provider/test",
    summary: "Tests the connection to a provider.",
    description: "A test that fails is a 200 with `ok: false`.",
    params: providerParams,
    response: providerCheckSchema,
  },
  askAssistant: {
    method: "POST",
    path: "/assistant",
    summary: "Asks a model to suggest a change to a workflow.",
    description: "It saves nothing and runs nothing. Closing the connection stops the request.",
    body: assistantRequestSchema,
    response: suggestionSchema,
  },
} as const satisfies EndpointTable;
