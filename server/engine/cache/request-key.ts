import { normalizeKey } from "../../../src/core/name-matching";
import { flattenValue, type Json, type Value } from "../../../src/core/values";
import { getAllFonts } from "../../../src/core/workflow/document";
import type { Graph } from "../../../src/core/workflow/graph";
import { toCacheParams } from "../../../src/core/workflow/node-migrations";
import { findTemplateVariables } from "../../../src/core/workflow/template-variables";
import { loadPage } from "../../sites/site";
import { findMissingFonts } from "../../sites/workflow-fonts";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { StepInputs } from "../scheduler/step";
import type { LoadedWorkflow } from "../workflow-loader";
import { hashJson } from "./hash";
import type { ResolvedStep } from "./resolved-step";

/** `resolveNode` has already converted the values on these ports into prompt text. */
const TEXT_PORTS = ["input", "context"];
const FILE_NAME_PATTERN = /\.(png|jpe?g|webp|avif|heic|gif|tiff?|svg|html?|zip)$/i;

/** Returns the normalized names in every `{{…}}` of the nodes that call a model. */
function getPromptFieldNames(graph: Graph): Set<string> {
  const templates = [...graph.nodes.values()].flatMap((node) =>
    node.definition?.getPlannedCalls ? Object.values(node.templates) : [],
  );
  return new Set(templates.flatMap(findTemplateVariables).flatMap(({ path }) => path.map(normalizeKey)));
}

function parseRow(label: string): Record<string, Json> | undefined {
  try {
    return label.startsWith("{") ? JSON.parse(label) : undefined;
  } catch {
    // A text item may begin with a brace.
    return undefined;
  }
}

/**
 * Removes from list labels the file names and columns that no prompt mentions. A label is sent to a vision model, so
 * renaming a file or adding a column would otherwise change the request.
 */
export function removeUnusedLabels(inputs: StepInputs, prompt: string, graph: Graph): StepInputs {
  let fieldNames: Set<string> | undefined;
  const normalizedPrompt = normalizeKey(prompt);
  const isMentioned = (name: string): boolean => normalizedPrompt.includes(normalizeKey(name));
  function reduceLabel(label: string | null): string | null {
    if (label === null || FILE_NAME_PATTERN.test(label)) return label && isMentioned(label) ? label : null;
    const row = parseRow(label);
    if (!row) return label;
    fieldNames ??= getPromptFieldNames(graph);
    const columns = Object.keys(row).sort();
    const usedColumns = columns.filter((column) => fieldNames?.has(normalizeKey(column)) || isMentioned(column));
    return usedColumns.length > 0
      ? JSON.stringify(Object.fromEntries(usedColumns.map((key) => [key, row[key]])))
      : null;
  }
  const reduceValue = (value: Value): Value =>
    value.type === "list" && value.labels ? { ...value, labels: value.labels.map(reduceLabel) } : value;
  return Object.fromEntries(Object.entries(inputs).map(([port, values]) => [port, values?.map(reduceValue)]));
}

/**
 * Hashes only the values that determine a step's model requests: steps of one node with equal request keys are
 * interchangeable. A file name or a font counts only if a prompt or an input page names it.
 */
export async function computeRequestKey(
  step: ResolvedStep,
  { workflow }: LoadedWorkflow,
  assets: AssetStore,
): Promise<string> {
  const { definition, params, context, wiredText, node, frame } = step;
  const promptText = normalizeKey(
    [...Object.values(params).filter((value) => typeof value === "string"), wiredText, JSON.stringify(context)].join(),
  );
  const isMentioned = (name = ""): boolean => name !== "" && promptText.includes(normalizeKey(name));
  const inputs = Object.entries(step.inputs)
    .filter(([port]) => !TEXT_PORTS.includes(port))
    .sort(([a], [b]) => a.localeCompare(b));

  const pages = inputs
    .flatMap(([, values = []]) => values.flatMap(flattenValue))
    .filter((value) => value.type === "page");
  const allFonts = getAllFonts(workflow);
  const pageFonts = await Promise.all(
    (allFonts.length > 0 ? pages : []).map(async ({ asset }) => {
      const fonts = await findMissingFonts(await loadPage(assets, asset), allFonts);
      return fonts.map((font) => [font.asset, font.family, font.weight, font.style]);
    }),
  );
  const mentionedFonts = definition.family === "page" ? allFonts.filter(({ family }) => isMentioned(family)) : [];
  const rounds = frame.itemKeys.filter((_, depth) => node.scope[depth]?.kind === "rounds");

  const json = JSON.stringify({ params: toCacheParams(definition, params), inputs }, (_, value: Json) => {
    if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
    if (typeof value.asset === "string") return [value.asset, isMentioned(value.name as string) && value.name];
    return value.type === "list" && definition.family !== "vision" ? value.items : value;
  });
  const fontAssets = mentionedFonts.map(({ asset }) => asset);
  return hashJson([
    definition.type,
    definition.version,
    json,
    context,
    wiredText,
    pageFonts.flat(),
    fontAssets,
    rounds,
  ]);
}
