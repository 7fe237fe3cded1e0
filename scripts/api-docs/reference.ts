import type { z } from "zod";
import { type Endpoint, type EndpointTable, isJsonSchema } from "../../src/core/api/endpoint";
import { ENDPOINTS_BY_SECTION } from "../../src/core/api/endpoints";
import { HTTP_STATUS_BY_ERROR_CODE } from "../../src/core/api/errors";
import { workflowSchema } from "../../src/core/workflow/document";
import { type JsonSchema, type SchemaIoMode, toJsonSchema } from "./json-schema";
import { NAMED_SCHEMAS } from "./named-schemas";

const GENERATED_MARKER = "<!-- `npm run docs` writes the rest of this page from src/core/api. -->";

/** The named schemas that the page's introduction and its table of error codes describe. */
const OMITTED_RECORDS = ["Json", "ErrorCode", "ErrorResponse", "Settings", "SettingsEdits"];

const WORKFLOW_KEYS = Object.keys(workflowSchema.shape);

/** Formats `schema` in a notation like TypeScript's, in which a field of a plain type is only its name. */
function formatType(schema: JsonSchema): string {
  if (schema.$ref) return schema.$ref.replace(/^#\/\$defs\/|Input$/g, "");
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.join(" | ");
  const alternatives = schema.anyOf ?? schema.oneOf;
  if (alternatives) return alternatives.map(formatType).join(" | ");
  if (schema.type === "array") {
    const itemType = formatType(schema.items as JsonSchema);
    return /^\{.*\}$|^[^|]*$/.test(itemType) ? `${itemType}[]` : `(${itemType})[]`;
  }
  if (schema.type !== "object") return [schema.type ?? "any"].flat().join(" | ").replace("integer", "number");
  if (!schema.properties) {
    const keyType = (schema.propertyNames as JsonSchema | undefined)?.enum?.join(" | ") ?? "key";
    return `{ [${keyType}]: ${formatType(schema.additionalProperties as JsonSchema)} }`;
  }
  const keys = Object.keys(schema.properties);
  const extendsWorkflow = keys.length > WORKFLOW_KEYS.length && WORKFLOW_KEYS.every((key) => keys.includes(key));
  const fields = Object.entries(schema.properties).flatMap(([name, field]) => {
    if (extendsWorkflow && WORKFLOW_KEYS.includes(name)) return name === WORKFLOW_KEYS[0] ? "...Workflow" : [];
    const type = formatType(field as JsonSchema);
    const isPlainType = /^(string|number|boolean|any)( \| null)?$/.test(type);
    return `${name}${schema.required?.includes(name) ? "" : "?"}${isPlainType ? "" : `: ${type}`}`;
  });
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

function formatSchema(schema: z.ZodType, direction: SchemaIoMode): string {
  return `\`${formatType(toJsonSchema(schema, direction).jsonSchema)}\``;
}

function formatTable(headings: string[], rows: string[][]): string {
  const formatRow = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [formatRow(headings), `|${"---|".repeat(headings.length)}`, ...rows.map(formatRow)].join("\n");
}

/** Returns undefined for a path parameter that is a plain id, which needs no explanation. */
function formatParameter(name: string, schema: z.ZodType): string | undefined {
  const {
    enum: values,
    const: onlyValue,
    maximum,
    default: defaultValue,
    description,
  } = toJsonSchema(schema, "output").jsonSchema;
  const validValues = values ?? (onlyValue === undefined ? undefined : [onlyValue]);
  const sentences = [
    validValues &&
      `${validValues.length > 1 ? "One of" : "Only"} ${validValues.map((value) => `\`${value}\``).join(", ")}.`,
    maximum !== undefined && `At most ${maximum}.`,
    defaultValue !== undefined && defaultValue !== "" && `The default is \`${defaultValue}\`.`,
    description,
  ].filter(Boolean);
  return sentences.length > 0 ? `\`${name}\`: ${sentences.join(" ")}` : undefined;
}

function formatEndpoint(endpoint: Endpoint): string {
  const { method, path, summary, description, params = {}, query = {}, body, response, acceptedResponse } = endpoint;
  const responseType = isJsonSchema(response)
    ? formatSchema(response, "output")
    : response.contentTypes.map((contentType) => `\`${contentType}\``).join(", ");
  const listItems = [
    ...Object.entries(params).map(([name, schema]) => formatParameter(`:${name}`, schema)),
    ...Object.entries(query).map(([name, schema]) => formatParameter(`?${name}`, schema) ?? `\`?${name}\``),
    body &&
      `Body: ${isJsonSchema(body) ? formatSchema(body, "input") : `the file's bytes, at most ${body.maxBytes / 1024 ** 2} MB`}`,
    acceptedResponse
      ? `Response (long-running): 202 and ${formatSchema(acceptedResponse, "output")}; with \`?wait=true\`, 200 and ${responseType}`
      : `Response: ${responseType}`,
  ].flatMap((item) => (item ? `- ${item}` : []));
  return [`### \`${method} ${path}\``, [summary, description].filter(Boolean).join(" "), listItems.join("\n")].join(
    "\n\n",
  );
}

function formatSection(title: string, endpoints: EndpointTable): string {
  return [`## ${title}`, ...Object.values(endpoints).map(formatEndpoint)].join("\n\n");
}

function formatRecords(): string {
  const rows = Object.entries(NAMED_SCHEMAS)
    .filter(([name]) => !OMITTED_RECORDS.includes(name))
    .flatMap(([name, schema]) => {
      const definition = toJsonSchema(schema, "output").definitions[name] as JsonSchema;
      return (definition.oneOf ?? [definition]).map((alternative, index) => [
        index === 0 ? `\`${name}\`` : "or",
        `\`${formatType(alternative)}\``,
      ]);
    });
  return `## Records\n\n${formatTable(["Name", "Fields"], rows)}`;
}

function formatErrorCodes(): string {
  const entries = Object.entries(HTTP_STATUS_BY_ERROR_CODE);
  const rows = [...new Set(entries.map(([, status]) => status))]
    .sort()
    .map((status) => [
      String(status),
      entries.flatMap((entry) => (entry[1] === status ? `\`${entry[0]}\`` : [])).join(", "),
    ]);
  return `## Error codes\n\n${formatTable(["Status", "`ErrorCode`"], rows)}`;
}

/** Returns `markdown`, the text of `docs/reference/api.md`, with everything after its hand-written introduction regenerated. */
export function updateApiReference(markdown: string): string {
  const [introduction] = markdown.split(GENERATED_MARKER);
  const sections = Object.entries(ENDPOINTS_BY_SECTION).map(([title, endpoints]) => formatSection(title, endpoints));
  return `${introduction}${[GENERATED_MARKER, ...sections, formatRecords(), formatErrorCodes()].join("\n\n")}\n`;
}
