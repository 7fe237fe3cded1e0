import CachePolicy from "http-cache-semantics";
import { LRUCache } from "lru-cache";

const MAX_CACHE_BYTES = 48 * 1024 * 1024;
/** Limits how long a stale file is served, because the user cannot force a reload. */
const MAX_TTL_MS = 10 * 60_000;
/** Request headers that are the same from every tab, or that are part of the key. */
const INVARIANT_HEADER_PATTERN = /^(|accept(-.+)?|user-agent|sec-fetch-.+|origin|access-control-.+)$/i;
/** Headers that apply to one transfer only. The cached body is already decoded. */
const TRANSPORT_HEADER_PATTERN = /^(content-(encoding|length)|transfer-encoding|set-cookie)$/;

export interface CachedResponse {
  status: number;
  headers: Record<string, string>;
  body: Buffer;
}

/** An in-memory cache of cacheable HTTP responses, shared by all tabs. */
export class FileCache {
  private readonly responses = new LRUCache<string, CachedResponse>({
    maxSize: MAX_CACHE_BYTES,
    sizeCalculation: ({ body, headers }, key): number => body.length + key.length + JSON.stringify(headers).length,
  });

  get(key: string): CachedResponse | undefined {
    return this.responses.get(key);
  }

  /** Calls `readBody` only if `response` is cacheable and `key` is not cached yet. */
  async storeIfCacheable(
    key: string,
    response: Omit<CachedResponse, "body">,
    readBody: () => Promise<Buffer | undefined>,
  ): Promise<void> {
    const entries = Object.entries(response.headers).map(([name, value]) => [name.toLowerCase(), value] as const);
    const headers = Object.fromEntries(entries.filter(([name]) => !TRANSPORT_HEADER_PATTERN.test(name)));
    const ttl = computeTtlMs(response.status, headers);
    const body = ttl > 0 && !this.responses.has(key) && (await readBody());
    if (body) this.responses.set(key, { status: response.status, headers, body }, { ttl });
  }
}

function computeTtlMs(status: number, headers: Record<string, string>): number {
  // Each tab has a unique origin, so a CORS header for one origin would fail in the next tab.
  const allowsAnyOrigin = (headers["access-control-allow-origin"] ?? "*") === "*";
  const isInvariant = (headers.vary ?? "").split(/[,\n]/).every((name) => INVARIANT_HEADER_PATTERN.test(name.trim()));
  if (!allowsAnyOrigin || !isInvariant) return 0;
  const policy = new CachePolicy({ headers: {} }, { status, headers }, { shared: false, cacheHeuristic: 0 });
  return Math.min(Math.floor((policy.maxAge() - policy.age()) * 1000), MAX_TTL_MS);
}
