import { AppError } from "../../src/core/errors";
import { flattenValue, type Value } from "../../src/core/values";
import { describeTypes } from "../../src/core/workflow/connection-rules";
import type { StepContext } from "../engine/runner";

type ItemType = Exclude<Value["type"], "list">;
type ValueOfType<Type extends ItemType> = Extract<Value, { type: Type }>;
type StepWithInputs = Pick<StepContext<unknown>, "inputs">;

/** Returns every value on `port`, with lists flattened. Validation cannot check a list of mixed types, so this does. */
export function getInputValues<Type extends ItemType>(
  { inputs }: StepWithInputs,
  port: string,
  type: Type,
): ValueOfType<Type>[] {
  return (inputs[port] ?? []).flatMap(flattenValue).map((value) => {
    if (value.type === type) return value as ValueOfType<Type>;
    const message = `“${port}” takes ${describeTypes([type])}, and was given ${describeTypes([value.type])}.`;
    throw new AppError("invalid", message);
  });
}

export function getInputValue<Type extends ItemType>(
  step: StepWithInputs,
  port: string,
  type: Type,
): ValueOfType<Type> {
  const [value] = getInputValues(step, port, type);
  if (!value) throw new AppError("invalid", `Input “${port}” received no value. Check the node that is wired to it.`);
  return value;
}

/** Returns `params.text`, or the wired text if that is empty. `subject` names the node in the error message. */
export function getStepText({ params, wiredText }: StepContext<{ text: string }>, subject: string): string {
  const text = params.text.trim() || wiredText.trim();
  if (!text) throw new AppError("invalid", `${subject} has no text. Type some, or wire some in.`);
  return text;
}
