import { z } from "zod";
import { AppError } from "../../src/core/errors";
import { joinLabels, truncateText } from "../../src/core/format";
import { parseListFile } from "../../src/core/list";
import { isAssetWidget } from "../../src/core/workflow/asset-fields";
import type { Workflow } from "../../src/core/workflow/document";
import type { Widget } from "../../src/core/workflow/fields";
import { getInput } from "../../src/core/workflow/inputs";
import type { InputValues } from "../../src/core/workflow/run";
import { nodeRegistry } from "../../src/nodes";
import { isDirectory, readLocalFile } from "../cli/local-files";
import { listImagePaths } from "../cli/set-option";
import type { ToolContext } from "./tool";
import { uploadProjectFile } from "./tools/chains";

const MAX_VALUE_LENGTH = 300;

const FILE_INPUT_TYPES: Partial<Record<Widget, string>> = {
  images: "the path of an image or of a directory of images, or an array of paths",
  page: "the path of an HTML file, or of a site's directory or zip",
  mask: "the path of an image",
  items: "an array of strings or of objects with string values, or the path of a CSV or XLSX file",
};

/** Returns one line for each input of `workflow`, with its type and its saved value. */
export function describeInputs(workflow: Workflow): string[] {
  return (workflow.inputs ?? []).flatMap(({ name, label, nodeId, field }) => {
    const node = workflow.nodes.find(({ id }) => id === nodeId);
    const fieldSchema = nodeRegistry.get(node?.type ?? "")?.params.shape[field] as z.ZodType | undefined;
    if (!node || !fieldSchema) return [];
    const { hint } = getInput(workflow, name, nodeRegistry);
    const {
      $schema: _uri,
      default: defaultValue,
      ...schema
    } = z.toJSONSchema(fieldSchema, { io: "input", unrepresentable: "any" });
    const value = JSON.stringify(node.data[field] ?? defaultValue, (key, item) => (key === "asset" ? undefined : item));
    return joinLabels(
      `${name} (${label ?? hint.label}): ${FILE_INPUT_TYPES[hint.widget] ?? JSON.stringify(schema)}`,
      hint.help,
      value && `now ${truncateText(value, MAX_VALUE_LENGTH)}`,
    );
  });
}

async function importInputValue(
  context: ToolContext,
  value: unknown,
  widget: Widget,
  notes: string[],
): Promise<unknown> {
  const { project } = context;
  if (widget === "items" && typeof value === "string") {
    const { items, warnings } = await parseListFile(await readLocalFile(project.resolvePath(value)), value);
    notes.push(...warnings);
    return items;
  }
  if (!isAssetWidget(widget) || value === null) return value;
  const givenPaths = widget === "images" && Array.isArray(value) ? value : [value];
  const assetRefs = [];
  for (const givenPath of givenPaths) {
    if (typeof givenPath !== "string") throw new AppError("invalid", `Expected ${FILE_INPUT_TYPES[widget]}.`);
    const realPath = project.resolvePath(givenPath);
    const isImageDirectory = widget === "images" && (await isDirectory(realPath));
    for (const path of isImageDirectory ? await listImagePaths(realPath) : [givenPath]) {
      const { asset, name } = await uploadProjectFile(context, path, widget === "page" ? "page" : undefined, notes);
      assetRefs.push({ asset, name });
    }
  }
  return widget === "images" ? assetRefs : assetRefs[0];
}

/** Returns `values` with each file path replaced by the file's asset or rows. Adds any warnings to `notes`. */
export async function importInputValues(
  context: ToolContext,
  workflow: Workflow,
  values: InputValues,
  notes: string[],
): Promise<InputValues> {
  const entries: [string, unknown][] = [];
  for (const [name, value] of Object.entries(values)) {
    const { hint } = getInput(workflow, name, nodeRegistry);
    const importedValue = await importInputValue(context, value, hint.widget, notes).catch((error: unknown) => {
      throw error instanceof AppError ? new AppError(error.code, `Input “${name}”: ${error.message}`) : error;
    });
    entries.push([name, importedValue]);
  }
  return Object.fromEntries(entries);
}
