/** A reference to a value in the page, which can be passed as an argument to later calls. */
export class RemoteHandle<Value> {
  declare readonly value: Value;
  constructor(readonly source: string) {}
}

export type Arguments<Args> = { [Index in keyof Args]: Args[Index] | RemoteHandle<Args[Index]> };

/** Serializes the call `fn(...args)`. Function arguments are serialized too, so none may use imports or closures. */
export function toSource(fn: (...args: never[]) => unknown, args: unknown[]): string {
  const argumentSources = args.map((arg) =>
    arg instanceof RemoteHandle ? arg.source : typeof arg === "function" ? String(arg) : JSON.stringify(arg),
  );
  // tsx wraps named functions in a `__name` helper, which is not defined in the page.
  return `((__name) => (${fn})(${argumentSources.join(",")}))((fn) => fn)`;
}

/** Returns a handle that stands for the call `fn(...args)`, which runs in each round trip that the handle is passed to. */
export function deferCall<Args extends unknown[], Result>(
  fn: (...args: Args) => Result,
  ...args: NoInfer<Arguments<Args>>
): RemoteHandle<Result> {
  return new RemoteHandle(toSource(fn, args));
}
