import { replaceEqualDeep } from "@tanstack/react-query";

/** Returns `next`, reusing each object of `previous` that is deeply equal, so that unchanged parts keep their identity. */
export function shareStructure<Value>(previous: unknown, next: Value): Value {
  return replaceEqualDeep(previous, next);
}

export function isDeepEqual(a: unknown, b: unknown): boolean {
  return shareStructure(a, b) === a;
}

export function shareEntries<Value>(
  previous: ReadonlyMap<string, Value>,
  next: ReadonlyMap<string, Value>,
): Map<string, Value> {
  return new Map([...next].map(([key, value]) => [key, shareStructure(previous.get(key), value)]));
}

/** A `value` of undefined deletes the field, which would otherwise count as a difference from the server's copy. */
export function withField<Fields extends object, Name extends keyof Fields>(
  fields: Fields,
  name: Name,
  value: Fields[Name] | undefined,
): Fields {
  const updatedFields = { ...fields, [name]: value };
  if (value === undefined) delete updatedFields[name];
  return updatedFields;
}
