import type { Service } from "../../../src/core/models";
import type { Connection } from "../connection";
import type { Adapter } from "./adapter";

/** The SDKs are slow to load, so each waits for its first call. */
const ADAPTERS: Record<Service, () => Promise<{ createAdapter(connection: Connection): Adapter }>> = {
  openai: () => import("./openai"),
  gemini: () => import("./gemini"),
  openrouter: () => import("./openrouter"),
  anthropic: () => import("./anthropic"),
  fal: () => import("./fal"),
  local: () => import("./local"),
};

export async function loadAdapter(connection: Connection): Promise<Adapter> {
  return (await ADAPTERS[connection.provider]()).createAdapter(connection);
}
