import { parse as parseYaml, stringify as stringifyYaml } from "yaml";
import { type BrandColor, type BrandDraft, type BrandKit, TYPE_FIELDS } from "../../../src/core/brand/kit";
import { describeToken, getTypeFields } from "../../../src/core/brand/token-values";
import { AppError } from "../../../src/core/errors";
import { isRecord } from "../../../src/core/parse";
import { buildKit } from "./build-kit";
import { toHexColor } from "./parse-color";
import { resolveTokens } from "./resolve-tokens";
import { insertToken, type TokenTree } from "./token-file";

const FRONT_MATTER_PATTERN = /^\s*---[ \t]*\n(.*?)^---[ \t]*$/ms;
const YAML_BLOCK_PATTERN = /^```ya?ml[ \t]*\n(.*?)^```[ \t]*$/gms;
const VOICE_SECTION_PATTERN = /^## +(?:brand |tone of )?(?:voice|tone)\b[^\n]*\n(.*?)(?=^##? |(?!.))/ims;
/** A list item or a table row that names a color, such as `- **Primary (#1A1C1E):** …`. */
const PROSE_COLOR_PATTERN = /^[-*+|\s]*([^#\n|:(`]{1,60})[^#\n]{0,12}(#[\da-f]{6})\b/gim;

function parseTokenYaml(yaml: string): TokenTree {
  try {
    const tree: unknown = parseYaml(yaml, { logLevel: "error" });
    return isRecord(tree) ? tree : {};
  } catch (error) {
    throw new AppError("invalid", `The tokens are not valid YAML. ${(error as Error).message.split(":\n")[0]}.`);
  }
}

/** Converts a part of the YAML tree to the W3C format, whose references have the same syntax. */
function toTokenNode(value: unknown, path: string[], warnings: string[]): unknown {
  const [category] = path;
  if (isRecord(value) && category === "typography" && TYPE_FIELDS.some((field) => field in value))
    return { $type: "typography", $value: value };
  if (isRecord(value)) {
    const entries = Object.entries(value).filter(([key, child]) => {
      if (child === null && path.length > 0)
        warnings.push(`${[...path, key].join(".")} was left out: it has no value. A hex colour needs quotes in YAML.`);
      return child !== null;
    });
    return Object.fromEntries(entries.map(([key, child]) => [key, toTokenNode(child, [...path, key], warnings)]));
  }
  const isDimension = typeof value === "string" && /^-?[\d.]+(px|r?em)$/.test(value);
  const isColor = category === "colors" || (/color$/i.test(path.at(-1) ?? "") && toHexColor(value) !== undefined);
  const literalType = isDimension ? "dimension" : typeof value === "number" ? "number" : undefined;
  return { $type: isColor ? "color" : literalType, $value: value };
}

function listProseColors(markdown: string): BrandColor[] {
  const colors = new Map<string, BrandColor>();
  for (const [, label = "", hex = ""] of markdown.matchAll(PROSE_COLOR_PATTERN)) {
    const [name, value] = [label.replace(/[*_]|[\s–—-]+$/g, "").trim(), hex.toLowerCase()];
    if (name && !colors.has(value)) colors.set(value, { name, value });
  }
  return [...colors.values()];
}

export function readDesignMd(source: string, fallbackName: string): BrandDraft {
  const text = source.replace(/\r\n?/g, "\n");
  const match = FRONT_MATTER_PATTERN.exec(text);
  const frontMatter = match?.index === 0 ? match : undefined;
  if (!frontMatter && /^\s*---\s*\n\w+:/.test(text))
    throw new AppError("invalid", "The front matter has no end. Add a line with --- below the tokens.");
  const yamlBlocks = frontMatter ? [frontMatter] : [...text.matchAll(YAML_BLOCK_PATTERN)];
  const body = yamlBlocks.reduce((remainder, [block]) => remainder.replace(block, ""), text);
  const {
    name,
    description,
    version: _version,
    omitted: _omitted,
    ...tree
  }: TokenTree = Object.assign(
    {},
    // The line feed makes the line numbers in an error those of the file.
    ...yamlBlocks.map(([, yaml = ""]) => parseTokenYaml(`\n${yaml}`)),
  );
  const warnings: string[] = [];
  const resolved = resolveTokens(toTokenNode(tree, [], warnings) as TokenTree);
  const title = /^# +(.+)/m.exec(body)?.[1];
  const { kit, warnings: valueWarnings } = buildKit(String(name ?? title ?? fallbackName), resolved.tokens);
  kit.voice = VOICE_SECTION_PATTERN.exec(body)?.[1]?.trim() ?? "";
  kit.guidelines = [description, body.replace(VOICE_SECTION_PATTERN, "").trim()].filter(Boolean).join("\n\n");
  if (!("colors" in tree)) kit.colors.push(...listProseColors(body));
  if (yamlBlocks.length === 0)
    warnings.push("The file has no tokens, so its colours were read from its text. Check them, and add its fonts.");
  return { kit, warnings: [...warnings, ...resolved.warnings, ...valueWarnings] };
}

function toYamlValue(text: string): string | number {
  return /^-?\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

export function writeDesignMd(kit: BrandKit): string {
  const tree: TokenTree = { version: "alpha", name: kit.name };
  const references = new Map<string, string>();
  for (const { name, value } of kit.colors) references.set(`color ${name}`, insertToken(tree, ["colors", name], value));
  for (const style of kit.typeScale) {
    const fields = Object.entries(getTypeFields(style)).map(([field, text]) => [field, toYamlValue(text)]);
    references.set(
      `typography ${style.name}`,
      insertToken(tree, ["typography", style.name], Object.fromEntries(fields)),
    );
  }
  for (const { family } of kit.fonts)
    if (!kit.typeScale.some(({ fontFamily }) => fontFamily === family))
      insertToken(tree, ["typography", family], { fontFamily: family });
  for (const token of kit.tokens)
    insertToken(
      tree,
      token.path,
      references.get(`${token.type} ${token.alias}`) ?? toYamlValue(describeToken(kit, token)),
    );

  const colorNotes = kit.colors.flatMap(({ name, value, description }) =>
    description ? `- **${name} (${value}):** ${description}` : [],
  );
  const sections = [
    `---\n${stringifyYaml(tree, { lineWidth: 0 })}---`,
    kit.guidelines.trim(),
    colorNotes.length > 0 &&
      `## ${/^## Colors/m.test(kit.guidelines) ? "Color usage" : "Colors"}\n\n${colorNotes.join("\n")}`,
    kit.voice.trim() && `## Voice\n\n${kit.voice.trim()}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}
