import type { WorkflowNode } from "./document";
import { getFieldHints, type Widget } from "./fields";
import type { NodeRegistry } from "./node-definition";

const ASSET_ID_PATTERN = /[0-9a-f]{64}\.[a-z0-9]+/g;

/** Searches the text and not the parsed fields, so that it also finds the assets of an unknown node type. */
export function findAssetIds(json: string): string[] {
  return json.match(ASSET_ID_PATTERN) ?? [];
}

export function replaceAssetIds(json: string, replacements: ReadonlyMap<string, string>): string {
  return json.replace(ASSET_ID_PATTERN, (id) => replacements.get(id) ?? id);
}

export function isAssetWidget(widget: Widget): boolean {
  return widget === "images" || widget === "page" || widget === "mask";
}

/** Replaces each file path in an asset field of `nodes` with the asset reference that `importFile` returns for it. */
export async function importAssetPaths(
  nodes: readonly WorkflowNode[],
  registry: NodeRegistry,
  importFile: (path: string, widget: Widget) => Promise<{ asset: string; name?: string }>,
): Promise<void> {
  async function importReference(reference: unknown, widget: Widget): Promise<unknown> {
    if (Array.isArray(reference)) return Promise.all(reference.map((item) => importReference(item, widget)));
    if (typeof reference !== "string" || findAssetIds(reference)[0] === reference) return reference;
    const { asset, name } = await importFile(reference, widget);
    return { asset, name };
  }

  for (const { type, data } of nodes) {
    const definition = registry.get(type);
    for (const [name, { widget }] of definition ? getFieldHints(definition.params) : []) {
      if (isAssetWidget(widget) && name in data) data[name] = await importReference(data[name], widget);
    }
  }
}
