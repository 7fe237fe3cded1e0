import sharp from "sharp";

/** Thrown for a request that the real provider would reject. */
export class RequestRejectedError extends Error {
  constructor(message, status = 400, code = "invalid_request") {
    super(message);
    Object.assign(this, { status, code });
  }
}

export function assertRequest(condition, message, status = 400, code = undefined) {
  if (!condition) throw new RequestRejectedError(message, status, code);
}

export function assertOnlyKeys(body, allowedKeys) {
  for (const name of Object.keys(body)) assertRequest(allowedKeys.includes(name), `Unsupported parameter: '${name}'.`);
}

export async function checkImage(bytes, mime) {
  assertRequest(["image/png", "image/jpeg", "image/webp"].includes(mime), `Unsupported MIME type '${mime}'.`);
  assertRequest(bytes.length <= 20 * 2 ** 20, "The image is too large.", 400, "image_too_large");
  const metadata = await sharp(bytes)
    .metadata()
    .catch(() => undefined);
  assertRequest(`image/${metadata?.format}` === mime, `The image data is not a valid ${mime}.`);
  assertRequest(
    Math.ceil(metadata.width / 32) * Math.ceil(metadata.height / 32) <= 30_000,
    "The image is too large.",
    400,
    "image_too_large",
  );
  return { image: bytes, width: metadata.width, height: metadata.height, hasAlpha: metadata.hasAlpha };
}

export function checkDataUrl(url) {
  const prefixMatch = /^data:([^;]*);base64,/.exec(url);
  assertRequest(prefixMatch, "An image must be a base64 data URL.");
  return checkImage(Buffer.from(url.slice(prefixMatch[0].length), "base64"), prefixMatch[1]);
}

function visitSchemas(schema, visit, depth = 1) {
  visit(schema, depth);
  const children = [
    ...Object.values(schema.properties ?? {}),
    ...Object.values(schema.$defs ?? {}),
    ...(schema.anyOf ?? []),
    schema.items,
  ];
  for (const child of children) if (child) visitSchemas(child, visit, depth + (schema.type === "object" ? 1 : 0));
}

export function checkStrictSchema(format) {
  const formatError = (reason) => `Invalid schema for response_format '${format.name}': ${reason}`;
  assertRequest(/^[\w-]{1,64}$/.test(format.name ?? ""), "A response format needs a name.");
  assertRequest(format.schema?.type === "object", formatError("the root must be an object."));
  visitSchemas(format.schema, (schema, depth) => {
    assertRequest(schema.type || schema.anyOf || schema.$ref, formatError("every schema needs a 'type'."));
    for (const keyword of ["oneOf", "allOf", "not", "if", "propertyNames", "uniqueItems", "default"]) {
      assertRequest(!(keyword in schema), formatError(`'${keyword}' is not permitted.`));
    }
    if (schema.type !== "object") return;
    assertRequest(depth <= 10, formatError("more than 10 levels of nesting."));
    assertRequest(schema.additionalProperties === false, formatError("'additionalProperties' must be false."));
    for (const name of Object.keys(schema.properties ?? {})) {
      assertRequest(schema.required?.includes(name), formatError(`'required' must include '${name}'.`));
    }
  });
  return format.schema;
}

const ANTHROPIC_REJECTED_KEYWORDS = ["minimum", "maximum", "minLength", "maxLength", "maxItems", "oneOf"];
/** The real limit on a compiled grammar is unpublished. */
const ANTHROPIC_MAX_SCHEMA_NODES = 100;

export function checkAnthropicSchema(root) {
  let nodeCount = 0;
  visitSchemas(root, (schema) => {
    for (const keyword of ANTHROPIC_REJECTED_KEYWORDS)
      assertRequest(!(keyword in schema), `'${keyword}' is not supported`);
    assertRequest(
      schema.type !== "object" || schema.additionalProperties === false,
      "'additionalProperties' must be false",
    );
    assertRequest(++nodeCount <= ANTHROPIC_MAX_SCHEMA_NODES, "Invalid schema: The compiled grammar is too large.");
  });
  return root;
}

const GEMINI_KEYWORDS =
  "type format title description enum items prefixItems minItems maxItems minimum maximum anyOf oneOf properties additionalProperties required $id $defs $ref $anchor propertyOrdering".split(
    " ",
  );

export function checkGeminiSchema(root) {
  visitSchemas(root, (schema) => assertOnlyKeys(schema, GEMINI_KEYWORDS));
  return root;
}

/** Joins text parts that were split at a cache breakpoint, and lists the prefix that each breakpoint ends. */
export function mergeCachedParts(contents, isBreakpoint = (part) => part.prompt_cache_breakpoint) {
  const [mergedContents, cachedPrefixes] = [[], []];
  let prefix = "";
  for (const [index, part] of contents.entries()) {
    const previousPart = contents[index - 1];
    const continuesPart = previousPart?.role === part.role && isBreakpoint(previousPart ?? {}) && "text" in part;
    if (continuesPart) mergedContents.at(-1).text += part.text;
    else mergedContents.push({ ...part });
    prefix += part.text ?? "";
    if (isBreakpoint(part)) cachedPrefixes.push(prefix);
  }
  assertRequest(cachedPrefixes.length <= 4, "At most 4 cache breakpoints.");
  const isUserPart = ({ role }) => role === "user";
  return {
    system: mergedContents.find((part) => !isUserPart(part))?.text,
    userContents: mergedContents.filter(isUserPart),
    cachedPrefixes,
  };
}

/** Returns the content parts of all `messages`, each with the `role` of its message. */
export function listContents(messages) {
  return messages.flatMap(({ role, content }) =>
    (typeof content === "string" ? [{ type: "text", text: content }] : content).map((part) => ({
      ...part,
      role: role ?? "user",
    })),
  );
}
