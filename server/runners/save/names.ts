import type { ListValue, Value } from "../../../src/core/values";
import type { Path } from "../../../src/core/workflow/run";
import { findTemplateVariables } from "../../../src/core/workflow/template-variables";
import type { StepContext } from "../../engine/runner";
import { sanitizeFileStem } from "../../images/file-names";

export type SaveStep = StepContext<{ name: string }>;

interface SaveItem {
  value: Exclude<Value, ListValue> | null;
  /** The item's index in each enclosing list, outermost first. */
  listIndexes: Path;
}

/** File names without an extension. */
export interface FileNames {
  /** Includes only the indexes that distinguish the items of this step. */
  shortName: string;
  /** Includes all indexes. Used when `shortName` conflicts with another file. */
  fullName: string;
}

export function nameItems(step: SaveStep): (SaveItem & FileNames)[] {
  const { params, templates, identity, inputs } = step;
  const configuredStem = sanitizeFileStem(params.name);
  const hasItemVariable = findTemplateVariables(templates.name ?? "").some(({ path }) => path[0] !== "context");
  const items = (inputs.input ?? [])
    .flatMap((value) => flattenItems(value, []))
    .map(({ value, listIndexes }) => {
      const valueStem = sanitizeFileStem((value && "name" in value && value.name) || "");
      const stem = configuredStem || valueStem || sanitizeFileStem(identity.workflowName) || "untitled";
      return { value, listIndexes, stem, isItemSpecific: configuredStem ? hasItemVariable : valueStem !== "" };
    });
  const duplicateStems = findDuplicates(items.map(({ stem }) => stem));
  return items.map(({ value, listIndexes, stem, isItemSpecific }) => ({
    value,
    listIndexes,
    shortName: [stem, ...(isItemSpecific ? [] : identity.path), ...(duplicateStems.has(stem) ? listIndexes : [])].join(
      "-",
    ),
    fullName: [stem, ...identity.path, ...listIndexes].join("-"),
  }));
}

export function findDuplicates(names: string[]): Set<string> {
  const seenNames = new Set<string>();
  return new Set(names.filter((name) => seenNames.has(name) || !seenNames.add(name)));
}

function flattenItems(value: Value | null, listIndexes: Path): SaveItem[] {
  if (value?.type !== "list") return [{ value, listIndexes }];
  return value.items.flatMap((item, index) => flattenItems(item, [...listIndexes, index]));
}
