import type { z } from "zod";
import { createLineField, type FieldHint } from "../../core/workflow/fields";
import { getFieldNames, getFieldType } from "../../core/workflow/output-schema";
import type { Shape } from "../../core/workflow/ports";

/** A parameter that holds the dot-separated path of a field in the data on `port`. */
export function createPropertyField(
  label: string,
  defaultValue: string,
  port: string,
  hint: Partial<FieldHint> = {},
): z.ZodDefault<z.ZodString> {
  return createLineField(label, defaultValue, { widget: "property", port, ...hint });
}

export function checkProperty(shape: Shape | undefined, property: string): string | undefined {
  if (!property || !shape?.fields || getFieldType(shape.fields, property.split("."))) return undefined;
  return `The data that arrives has no field “${property}”. It has ${getFieldNames(shape.fields).join(", ")}.`;
}
