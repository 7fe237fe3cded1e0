import { z } from "zod";
import type { ModelRole } from "../models";

export type Widget =
  | "line"
  | "text"
  | "number"
  | "slider"
  | "choice"
  | "toggle"
  | "colour"
  | "colours"
  | "model"
  | "schema"
  | "property"
  | "items"
  | "images"
  | "page"
  | "blocks"
  | "font"
  | "crop"
  | "mask"
  | "layers"
  | "template";

/** The metadata of a parameter, for the inspector, the node reference and the assistant. */
export interface FieldHint {
  label: string;
  widget: Widget;
  help?: string;
  placeholder?: string;
  advanced?: boolean;
  /** Returns false to hide the field while it has no effect. */
  isVisible?: (params: Record<string, unknown>) => boolean;
  /**
   * By default, template variables are interpolated. `prompt` also appends the wired text and the context blocks
   * that no variable refers to. `raw` disables interpolation.
   */
  templateMode?: "prompt" | "raw";
  /** For `choice`: each value's label. */
  options?: Record<string, string>;
  min?: number;
  max?: number;
  step?: number;
  unit?: string;
  /** For `model`: the role that the model must support. */
  role?: ModelRole;
  /** For `property`: the input port whose fields are listed. */
  port?: string;
}

type HintOverrides = Partial<FieldHint>;
type RangeHint = HintOverrides & { min: number; max: number };

const hintsBySchema = new WeakMap<z.core.$ZodType, FieldHint>();

/** Attaches `hint` to `schema`, which makes it a parameter. The functions below create the common parameter types. */
export function defineField<Schema extends z.ZodType>(schema: Schema, hint: FieldHint): Schema {
  hintsBySchema.set(schema, hint);
  return schema;
}

export function getFieldHints(params: z.ZodObject): [name: string, hint: FieldHint][] {
  return Object.entries(params.shape).flatMap(([name, schema]) => {
    const hint = hintsBySchema.get(schema);
    return hint ? [[name, hint]] : [];
  });
}

export function createLineField(
  label: string,
  defaultValue = "",
  overrides: HintOverrides = {},
): z.ZodDefault<z.ZodString> {
  return defineField(z.string().default(defaultValue), { label, widget: "line", ...overrides });
}

export function createTextField(
  label: string,
  defaultValue = "",
  overrides: HintOverrides = {},
): z.ZodDefault<z.ZodString> {
  return createLineField(label, defaultValue, { widget: "text", ...overrides });
}

export function createPromptField(defaultValue: string, overrides: HintOverrides = {}): z.ZodDefault<z.ZodString> {
  return createTextField("Prompt", defaultValue, { templateMode: "prompt", ...overrides });
}

/** An empty value means the default model of `role`. */
export function createModelField(role: ModelRole, overrides: HintOverrides = {}): z.ZodDefault<z.ZodString> {
  return createLineField("Model", "", { widget: "model", role, ...overrides });
}

function createRangeSchema({ min, max, step = 1 }: RangeHint): z.ZodNumber {
  return (Number.isInteger(step) ? z.int() : z.number()).min(min).max(max);
}

/** Accepts only integers, unless `range.step` is a fraction. */
export function createNumberField(label: string, defaultValue: number, range: RangeHint): z.ZodDefault<z.ZodNumber> {
  return defineField(createRangeSchema(range).default(defaultValue), { label, widget: "number", ...range });
}

export function createOptionalNumberField(label: string, range: RangeHint): z.ZodOptional<z.ZodNumber> {
  return defineField(createRangeSchema(range).optional(), { label, widget: "number", ...range });
}

export function createToggleField(
  label: string,
  defaultValue: boolean,
  overrides: HintOverrides = {},
): z.ZodDefault<z.ZodBoolean> {
  return defineField(z.boolean().default(defaultValue), { label, widget: "toggle", ...overrides });
}

export function createChoiceField<Option extends string>(
  label: string,
  options: Record<Option, string>,
  defaultValue: NoInfer<Option>,
  overrides: HintOverrides = {},
): z.ZodType<Option, Option | undefined> {
  const enumSchema = z.enum(Object.keys(options) as Option[]) as z.ZodType<Option, Option>;
  return defineField(enumSchema.prefault(defaultValue), { label, widget: "choice", options, ...overrides });
}
