import type { Patch, PatchOfType, PatchResult } from "../../../src/core/editing/patch";
import { applyAttributePatch, applyTextPatches } from "./content-patches";
import type { AppliedPatch, EditSession, View } from "./edit-session";
import { applyImagePatch, type WebImage } from "./image-patch";
import { PatchRefusal } from "./refusal";
import { applyStructurePatch } from "./structure-patch";
import { applyStylePatch } from "./style/style-patch";
import { applyThemePatch } from "./theme/theme-patch";

export { EditSession } from "./edit-session";
export { inspectElement } from "./inspect-element";

interface PatchContext extends Pick<View, "path" | "width"> {
  session: EditSession;
  /** Has an entry for the `asset` of each image patch. */
  images: ReadonlyMap<string, WebImage>;
}

/** One patch, or consecutive text patches that share a load. */
type Batch = [Patch, ...Patch[]];

function splitBatches(patches: readonly Patch[]): Batch[] {
  const batches: Batch[] = [];
  for (const patch of patches) {
    const batch = batches.at(-1);
    const isCompatible = (other: Patch): boolean =>
      patch.type === "text" &&
      other.type === "text" &&
      patch.path === other.path &&
      patch.width === other.width &&
      patch.selector !== other.selector;
    if (batch?.every(isCompatible)) batch.push(patch);
    else batches.push([patch]);
  }
  return batches;
}

async function applyBatch({ session, images, ...defaults }: PatchContext, batch: Batch): Promise<AppliedPatch[]> {
  const [patch] = batch;
  if ("from" in patch)
    return [await applyThemePatch(session, { path: defaults.path, width: defaults.width, isDark: false }, patch)];
  const { path = defaults.path, width = defaults.width } = patch;
  const view = { path, width, isDark: patch.type === "style" && patch.state === "dark" };
  await session.showView(view);
  if (patch.type === "text") return applyTextPatches(session, view, batch as PatchOfType<"text">[]);
  if (patch.type === "attribute") return [await applyAttributePatch(session, view, patch)];
  if (patch.type === "style") return [await applyStylePatch(session, view, patch)];
  if (patch.type === "image") return [await applyImagePatch(session, view, patch, images.get(patch.asset) as WebImage)];
  return [await applyStructurePatch(session, view, patch)];
}

/** A refused batch leaves the site as it was. It is then split, to find which of its patches is at fault. */
async function tryBatch(context: PatchContext, batch: Batch): Promise<PatchResult[]> {
  const { site } = context.session;
  try {
    return (await applyBatch(context, batch)).map((patch) => ({ status: "applied", ...patch }));
  } catch (error) {
    if (!(error instanceof PatchRefusal)) throw error;
    context.session.setSite(site);
    if (batch.length === 1) return [{ status: "refused", ...error.toJSON() }];
  }
  const results: PatchResult[] = [];
  for (const patch of batch) results.push(...(await tryBatch(context, [patch])));
  return results;
}

/** Applies `patches` in order to the site of `context.session`. */
export async function applyPatches(context: PatchContext, patches: readonly Patch[]): Promise<PatchResult[]> {
  const results: PatchResult[] = [];
  for (const batch of splitBatches(patches)) results.push(...(await tryBatch(context, batch)));
  return results;
}
