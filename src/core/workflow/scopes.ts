import { LIMITS } from "../limits";
import type { InputPort, OutputPort, ScopeKind } from "./ports";

/** The nodes that opened the enclosing scopes, outermost first. A step's path has one index for each. */
export type Scope = readonly { opener: string; kind: ScopeKind }[];

export function isEnclosingScope(outerScope: Scope, innerScope: Scope): boolean {
  return outerScope.every((level, depth) => innerScope[depth]?.opener === level.opener);
}

/** Returns the scope of the values that `port` outputs. */
export function getOutputScope(node: { id: string; scope: Scope }, port: OutputPort): Scope {
  return port.opensScope ? [...node.scope, { opener: node.id, kind: port.opensScope }] : node.scope;
}

/**
 * Returns an error message if a value from `incomingScope` cannot enter a node whose other inputs are in
 * `currentScope`.
 */
export function findScopeConflict(currentScope: Scope, incomingScope: Scope, port: InputPort): string | undefined {
  if (!isEnclosingScope(currentScope, incomingScope) && !isEnclosingScope(incomingScope, currentScope)) {
    return "This would join two separate fan-outs or loops, whose items do not pair up. Close one with Collect or Until first, or put one inside the other.";
  }
  if (incomingScope.length > LIMITS.scopeDepth) {
    return `Fan-outs and loops nest at most ${LIMITS.scopeDepth} deep. Close one with Collect or Until first.`;
  }
  const innermostKind = incomingScope.at(-1)?.kind;
  if (port.closesScope === "items" && innermostKind === "rounds")
    return "This value is inside a Loop. Close it with Until first.";
  if (port.closesScope === "rounds" && innermostKind === "items") {
    return "This value is inside a Fan-out. Close it with Collect first.";
  }
  return undefined;
}
