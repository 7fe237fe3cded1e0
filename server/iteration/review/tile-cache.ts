import type { Part } from "../../models/types";
import type { Renderer } from "../../render/types";

/** This many captures cover a set of takes, or the two pages of a comparison. */
const MAX_CACHED_CAPTURES = 4;

/** Returns a renderer with an LRU cache for `toModelParts`, so that tiles can be prepared before a call needs them. */
export function withTileCache(renderer: Renderer): Renderer {
  const cachedParts = new Map<string, Promise<Part[]>>();
  return {
    ...renderer,
    toModelParts: (capture) => {
      const key = JSON.stringify([capture.desktop, capture.phone, capture.frames, capture.notes]);
      const parts = cachedParts.get(key) ?? renderer.toModelParts(capture);
      parts.catch(() => cachedParts.delete(key));
      cachedParts.delete(key);
      cachedParts.set(key, parts);
      for (const staleKey of [...cachedParts.keys()].slice(0, -MAX_CACHED_CAPTURES)) cachedParts.delete(staleKey);
      return parts;
    },
  };
}
