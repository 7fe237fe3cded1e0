import { AppError } from "../../../src/core/errors";
import { isRecord } from "../../../src/core/parse";
import type { Json } from "../../../src/core/values";

type TokenNode = Record<string, unknown>;

/** A token of a W3C design-token file, with every reference in its value resolved. */
export interface ResolvedToken {
  path: string[];
  type?: string;
  value: Json;
  /** The token that this one is an alias of. */
  aliasPath?: string[];
  description?: string;
}

const ALIAS_PATTERN = /^\{([^{}]+)\}$/;
/** These bound a cycle of references, and a file whose references multiply. */
const MAX_DEPTH = 64;
const MAX_STEP_COUNT = 2_000_000;

/** An error in one token or group. The rest of the file is still read. */
class TokenError extends Error {}

function isToken(node: TokenNode): boolean {
  return "$value" in node || "$ref" in node;
}

function getChild(node: unknown, key: string): unknown {
  return typeof node === "object" && node !== null && Object.hasOwn(node, key) ? (node as TokenNode)[key] : undefined;
}

/** Returns the path that `value` refers to, as `{group.token}` or as a JSON Pointer in `$ref`. */
function parseReference(value: unknown): string[] | undefined {
  if (typeof value === "string") return ALIAS_PATTERN.exec(value)?.[1]?.split(".");
  if (!isRecord(value) || typeof value.$ref !== "string") return undefined;
  if (!value.$ref.startsWith("#/")) throw new TokenError(`it refers to another file, ${value.$ref}`);
  return value.$ref
    .slice(2)
    .split("/")
    .map((segment) => segment.replaceAll("%20", " ").replaceAll("~1", "/").replaceAll("~0", "~"));
}

function mergeGroups(base: TokenNode, overrides: TokenNode): TokenNode {
  const entries = Object.entries(overrides).map(([key, child]) => {
    const baseChild = getChild(base, key);
    const areGroups = isRecord(child) && isRecord(baseChild) && !isToken(child) && !isToken(baseChild);
    return [key, areGroups ? mergeGroups(baseChild, child) : child];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

class TokenResolver {
  readonly tokens: ResolvedToken[] = [];
  readonly warnings: string[] = [];
  #stepCount = 0;

  constructor(private readonly root: TokenNode) {}

  visitNode(sourceNode: TokenNode, path: string[], groupType: string | undefined): void {
    try {
      if (parseReference(sourceNode.$extends)?.every((key, index) => key === path[index]))
        throw new TokenError("it extends a group that contains it");
      const node = this.#extendGroup(sourceNode, path.length);
      if (isToken(node)) {
        this.#addToken(node, path, groupType);
        return;
      }
      const type = typeof node.$type === "string" ? node.$type : groupType;
      for (const [key, child] of Object.entries(node)) {
        if (key.startsWith("$") && key !== "$root") continue;
        // Files that are converted from a DESIGN.md have bare values in their components.
        this.visitNode(isRecord(child) ? child : { $value: child }, [...path, key], type);
      }
    } catch (error) {
      if (!(error instanceof TokenError)) throw error;
      this.warnings.push(`${path.join(".")} was left out: ${error.message}.`);
    }
  }

  #countStep(depth: number): void {
    if (++this.#stepCount > MAX_STEP_COUNT)
      throw new AppError("limit", "The references of this file expand to too many values. Export fewer tokens.");
    if (depth > MAX_DEPTH) throw new TokenError("its references form a cycle");
  }

  /** Applies `$extends`, or a `$ref` to a group, which means the same. */
  #extendGroup(node: unknown, depth: number): TokenNode {
    this.#countStep(depth);
    const { $extends, $ref, ...overrides } = node as TokenNode;
    const basePath = parseReference($extends ?? node);
    if (!basePath || "$value" in overrides) return node as TokenNode;
    const base = this.#findNode(basePath, depth + 1);
    if (isRecord(base.node) && !isToken(base.node) && !basePath.includes("$value"))
      return mergeGroups({ $type: base.type, ...this.#extendGroup(base.node, depth + 1) }, overrides);
    if ($extends) throw new TokenError(`it extends ${basePath.join(".")}, which is not a group`);
    return node as TokenNode;
  }

  /** Returns the node at `path`, and the `$type` that it has or inherits. */
  #findNode(path: string[], depth: number): { node: unknown; type?: string } {
    let node: unknown = this.root;
    let type = getChild(node, "$type");
    for (const key of path) {
      this.#countStep(depth);
      if (getChild(node, key) === undefined && isRecord(node)) node = this.#extendGroup(node, depth + 1);
      type = getChild(node, "$type") ?? type;
      node = getChild(node, key);
      if (node === undefined) throw new TokenError(`it refers to ${path.join(".")}, which is not in the file`);
    }
    type = getChild(node, "$type") ?? type;
    return { node, type: typeof type === "string" ? type : undefined };
  }

  #resolveValue(value: unknown, depth: number): { value: Json; type?: string } {
    this.#countStep(depth);
    const path = parseReference(value);
    if (path) {
      const { node, type } = this.#findNode(path, depth + 1);
      if (isRecord(node) && !isToken(node) && !path.includes("$value"))
        throw new TokenError(`it refers to ${path.join(".")}, which is a group and not a token`);
      const target = this.#resolveValue(getChild(node, "$value") ?? node, depth + 1);
      const isPartOfValue = path.slice(0, -1).includes("$value");
      return { value: target.value, type: isPartOfValue ? undefined : (type ?? target.type) };
    }
    const resolvePart = (part: unknown): Json => this.#resolveValue(part, depth + 1).value;
    if (Array.isArray(value)) return { value: value.map(resolvePart) };
    if (!isRecord(value)) return { value: value as Json };
    return { value: Object.fromEntries(Object.entries(value).map(([key, part]) => [key, resolvePart(part)])) };
  }

  #addToken(node: TokenNode, path: string[], groupType: string | undefined): void {
    const sourceValue = "$value" in node ? node.$value : { $ref: node.$ref };
    const { value, type: aliasType } = this.#resolveValue(sourceValue, 0);
    this.tokens.push({
      path,
      type: typeof node.$type === "string" ? node.$type : (aliasType ?? groupType),
      value,
      aliasPath: parseReference(sourceValue)?.filter((key) => key !== "$value"),
      description: typeof node.$description === "string" ? node.$description : undefined,
    });
  }
}

/** Flattens the groups of `root`. A token that cannot be resolved is left out with a warning. */
export function resolveTokens(root: TokenNode): { tokens: ResolvedToken[]; warnings: string[] } {
  const resolver = new TokenResolver(root);
  resolver.visitNode(root, [], undefined);
  return { tokens: resolver.tokens, warnings: resolver.warnings };
}
