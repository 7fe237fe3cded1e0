import { legacyHookDecode } from "@exodus/bytes/encoding.js";
import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";
import type { Box, Size } from "./geometry";

/** An SVG split into root attributes and content, so that it can be rendered at any size or nested in another SVG. */
export interface Vector extends Size {
  /** The root's attributes, with a viewBox and without a size or position. */
  attributes: string;
  content: string;
}

const PROLOG_PATTERN = /^(?:\s|<\?[^>]*\?>|<!--(?:(?!-->).)*-->|<!DOCTYPE[^>[]*(?:\[[^\]]*\]\s*)?>)*/s;
const ROOT_TAG_PATTERN = /^<svg((?:\s+[^\s=>]+\s*=\s*(?:"[^"]*"|'[^']*'))*)\s*(\/?)>/;
const ATTRIBUTE_PATTERN = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const PIXELS_PER_UNIT: Record<string, number> = {
  "": 1,
  px: 1,
  pt: 4 / 3,
  pc: 16,
  em: 16,
  in: 96,
  cm: 37.795,
  mm: 3.7795,
};
const STYLE_SHEET_PATTERN = /<style(?:\s[^<>]*)?>(.*?)<\/style>/gs;
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

export function isSvg(bytes: Buffer): boolean {
  return /^<svg[\s>]/.test(toText(bytes.subarray(0, 65_536)).replace(PROLOG_PATTERN, ""));
}

function toText(bytes: Buffer): string {
  return legacyHookDecode(bytes, /^<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1]);
}

export function parseSvg(bytes: Buffer): Vector {
  const markup = stripProlog(toText(bytes));
  const [tag, attributeText = "", selfClosing] = ROOT_TAG_PATTERN.exec(markup) ?? [];
  const end = selfClosing ? 0 : markup.lastIndexOf("</svg");
  if (!tag || end < 0) throw new Error("it has no closing </svg>");

  const pairs = [...attributeText.matchAll(ATTRIBUTE_PATTERN)].map(([, name, doubleQuoted, singleQuoted]) => [
    name,
    doubleQuoted ?? singleQuoted,
  ]);
  const { width, height, x: _x, y: _y, ...otherAttributes }: Record<string, string> = Object.fromEntries(pairs);
  const size = computeIntrinsicSize(toLength(width), toLength(height), otherAttributes.viewBox);
  const attributes = Object.entries({
    xmlns: SVG_NAMESPACE,
    viewBox: `0 0 ${size.width} ${size.height}`,
    ...otherAttributes,
  })
    .map(([name, value]) => `${name}="${value.replaceAll('"', "&quot;")}"`)
    .join(" ");
  return {
    width: Math.max(1, Math.round(size.width)),
    height: Math.max(1, Math.round(size.height)),
    attributes,
    content: markup.slice(tag.length, end),
  };
}

/**
 * Removes the XML prolog and expands its entities, which Illustrator uses for namespaces. Only literal entities are
 * expanded, without recursion, which prevents file access and exponential expansion.
 */
function stripProlog(text: string): string {
  const prolog = PROLOG_PATTERN.exec(text)?.[0] ?? "";
  const entities = new Map(
    [...prolog.matchAll(/<!ENTITY\s+(\S+)\s+"([^"]*)"/g)].map(([, name, value]) => [name, value]),
  );
  let expandedLength = text.length;
  return text.slice(prolog.length).replace(/&([\w.-]+);/g, (reference, name) => {
    const value = entities.get(name) ?? reference;
    expandedLength += value.length;
    if (expandedLength > LIMITS.imageBytes)
      throw new AppError("limit", "The SVG exceeds 100 MB when its entities are expanded. Export it again.");
    return value;
  });
}

function toLength(text = ""): number | undefined {
  const [, amount, unit = ""] = /^\s*([\d.]+(?:e[+-]?\d+)?)([a-z]*)\s*$/.exec(text) ?? [];
  return Number(amount) * (PIXELS_PER_UNIT[unit] ?? Number.NaN) || undefined;
}

/** Computes the size as a browser does. The default is 300 × 150 if `width`, `height` and `viewBox` are all absent. */
function computeIntrinsicSize(width: number | undefined, height: number | undefined, viewBox = ""): Size {
  const [, , viewBoxWidth, viewBoxHeight] = viewBox
    .trim()
    .split(/[\s,]+/)
    .map(Number);
  if (!viewBoxWidth || !viewBoxHeight) return { width: width ?? 300, height: height ?? 150 };
  const scale = width ? width / viewBoxWidth : (height ?? viewBoxHeight) / viewBoxHeight;
  return { width: width ?? viewBoxWidth * scale, height: height ?? viewBoxHeight * scale };
}

export function createVector({ width, height }: Size, content: string): Vector {
  return { width, height, content, attributes: `xmlns="${SVG_NAMESPACE}" viewBox="0 0 ${width} ${height}"` };
}

export function toMarkup(vector: Vector, { width, height }: Size = vector): string {
  return `<svg width="${width}" height="${height}" ${vector.attributes}>${vector.content}</svg>`;
}

/** Returns markup for nesting `vector` in another SVG without changing its appearance. */
export function toNestedMarkup(vector: Vector): string {
  return dependsOnRoot(vector) ? toImageMarkup(vector) : toMarkup(vector);
}

/** Returns an `<image>` that holds `vector` as a document of its own. */
export function toImageMarkup(vector: Vector): string {
  const url = `data:image/svg+xml;base64,${Buffer.from(toMarkup(vector)).toString("base64")}`;
  return `<image width="${vector.width}" height="${vector.height}" href="${url}"/>`;
}

/** A nested `<svg>` paints no background, and selectors for the root or for any group would match its wrappers. */
function dependsOnRoot({ attributes, content }: Vector): boolean {
  const css = Array.from(content.matchAll(STYLE_SHEET_PATTERN), ([, text]) => text).join("");
  if (/(?<![\w-])(?:background|transform)[\w-]*\s*[:=]/.test(attributes) || /(?<![\w-])background/.test(css))
    return true;
  return css.split("}").some((rule) => {
    const [declarations = "", selectors = ""] = rule.split("{").reverse();
    // Custom properties are inherited, so they reach a nested SVG from any ancestor.
    const setsOnlyVariables = declarations.split(";").every((declaration) => /^\s*(?:--|$)/.test(declaration));
    return !setsOnlyVariables && /:root|(?<![\w.#-])(?:svg|g)(?![\w-])|\*(?!\/)(?<!\/\*)/.test(selectors);
  });
}

/** Returns markup that stretches `vector` to the given box. */
export function toPositionedMarkup(vector: Vector, { left, top, width, height }: Box): string {
  const scale = `${width / vector.width} ${height / vector.height}`;
  return `<g transform="translate(${left} ${top}) scale(${scale})">${toNestedMarkup(vector)}</g>`;
}

/** Returns `hex` (#rrggbb or #rrggbbaa) as an inline style, which a nested SVG's style sheet cannot override. */
export function toFillAttributes(hex: string): string {
  const opacity = hex.length > 7 ? `;fill-opacity:${(Number.parseInt(hex.slice(7), 16) / 255).toFixed(3)}` : "";
  return `style="fill:${hex.slice(0, 7)};stroke:none${opacity}"`;
}

export function createBackgroundRect({ width, height }: Size, hex: string): string {
  return /^#.{6}00$/.test(hex) ? "" : `<rect width="${width}" height="${height}" ${toFillAttributes(hex)}/>`;
}
