import { setTimeout as sleep } from "node:timers/promises";
import { BUILTIN_AUDIT, BUILTIN_FIX, type ModelInfo, parseSlug, type Service } from "../../src/core/models";
import { loadAdapter } from "./adapters";
import type { Connection } from "./connection";
import { diagnoseError } from "./diagnose";
import { findKnownModel, KNOWN_MODELS } from "./known-models";

const ZERO_PRICE = { input: 0, output: 0 };
const BUILTIN_MODELS: ModelInfo[] = [
  { slug: BUILTIN_FIX, roles: ["code"], price: ZERO_PRICE, note: "No AI: fixes what can be measured" },
  { slug: BUILTIN_AUDIT, roles: ["vision"], price: ZERO_PRICE, note: "No AI: reports what can be measured" },
];

const FETCH_TIMEOUT_MS = 15_000;
/** How long `list` waits for a provider before it falls back to `KNOWN_MODELS`. */
const LIST_WAIT_MS = 400;
/** The TTL is short for a local server, where models may be installed or removed at any time. */
const TTL_MS = { local: 10_000, hosted: 30 * 60_000, failed: 30_000 };

interface CacheEntry {
  connection: Connection;
  expiresAt: number;
  models?: ModelInfo[];
  /** Resolves when the provider responds, or after `LIST_WAIT_MS`. */
  fetchOrTimeout: Promise<unknown>;
}

/** Caches the model list that each provider reports. */
export class ModelListCache {
  readonly #entries = new Map<Service, CacheEntry>();
  /** Called when a provider's list arrives after `list` has returned without it. */
  readonly lateListeners = new Set<() => void>();

  async list(connections: Connection[]): Promise<ModelInfo[]> {
    const lists = await Promise.all(
      connections.map(async (connection) => {
        const entry = this.#getOrRefreshEntry(connection);
        await entry.fetchOrTimeout;
        return entry.models ?? KNOWN_MODELS.filter(({ slug }) => parseSlug(slug).provider === connection.provider);
      }),
    );
    return [...lists.flat(), ...BUILTIN_MODELS];
  }

  /** Fetches the list for `connection`, bypassing the cache. This also tests the connection at no cost. */
  async fetchModels(connection: Connection): Promise<ModelInfo[]> {
    const models = await fetchModels(connection);
    this.#entries.set(connection.provider, {
      connection,
      models,
      expiresAt: getExpiryTime(connection),
      fetchOrTimeout: Promise.resolve(),
    });
    return models;
  }

  getPrice(slug: string): ModelInfo["price"] {
    const { provider } = parseSlug(slug);
    if (provider === "local" || provider === "builtin") return ZERO_PRICE;
    return this.findModel(slug)?.price ?? null;
  }

  findModel(slug: string): ModelInfo | undefined {
    const listedModels = this.#entries.get(parseSlug(slug).provider as Service)?.models;
    return findKnownModel(slug) ?? listedModels?.find((model) => model.slug === slug);
  }

  #getOrRefreshEntry(connection: Connection): CacheEntry {
    const previousEntry = this.#entries.get(connection.provider);
    const isSameConnection =
      previousEntry?.connection.address === connection.address && previousEntry.connection.key === connection.key;
    if (isSameConnection && previousEntry.expiresAt > Date.now()) return previousEntry;

    let isWaitOver = false;
    const fetchPromise = fetchModels(connection).then(
      (models) => {
        Object.assign(entry, { models, expiresAt: getExpiryTime(connection) });
        if (isWaitOver) for (const listener of this.lateListeners) listener();
      },
      // On failure, `list` uses the previous list or `KNOWN_MODELS`. The connection test in Settings reports the error.
      () => {},
    );
    const fetchOrTimeout = Promise.race([fetchPromise, sleep(LIST_WAIT_MS)]).then(() => {
      isWaitOver = true;
    });
    const entry: CacheEntry = {
      connection,
      fetchOrTimeout,
      expiresAt: Date.now() + TTL_MS.failed,
      models: isSameConnection ? previousEntry.models : undefined,
    };
    this.#entries.set(connection.provider, entry);
    return entry;
  }
}

function getExpiryTime({ provider }: Connection): number {
  return Date.now() + TTL_MS[provider === "local" ? "local" : "hosted"];
}

/** Fetches the provider's models. Those in `KNOWN_MODELS` come first, in that order and with those prices. */
async function fetchModels(connection: Connection): Promise<ModelInfo[]> {
  const adapter = await loadAdapter(connection);
  const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
  const servedModels = await adapter.listModels(signal).catch((error: unknown) => {
    throw diagnoseError(signal.aborted ? signal.reason : error, connection).appError;
  });
  const unknownModels = servedModels.filter(({ slug, roles }) => roles.length > 0 && !findKnownModel(slug));
  return [
    ...KNOWN_MODELS.filter((knownModel) => servedModels.some(({ slug }) => slug === knownModel.slug)),
    ...unknownModels.sort((a, b) => a.slug.localeCompare(b.slug, "en", { numeric: true })),
  ];
}
