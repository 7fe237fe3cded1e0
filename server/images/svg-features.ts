import { AppError } from "../../src/core/errors";
import { parseHexColor } from "./color";
import type { Vector } from "./svg";

const NUMBER_SYNTAX = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?`;
const LENGTH_PATTERN = new RegExp(`^${NUMBER_SYNTAX}(?:px|%)?$`);
const NUMBER_LIST_PATTERN = /^[\d\s,.e+-]*$/;
const TRANSFORM_LIST_PATTERN = /^(?:(?:matrix|translate|scale|rotate|skewX|skewY)\([\d\s,.e+-]*\)\s*)*$/;
const FRAGMENT_URL_PATTERN = /^(?:none|url\(#[\w.-]+\))$/;
const UNITS_PATTERN = /^(?:userSpaceOnUse|objectBoundingBox)$/;
const ANY_VALUE_PATTERN = /^/;

type ValueRule = Pick<RegExp, "test">;

const COLOR_RULE: ValueRule = {
  test: (value) =>
    value === "currentColor" ||
    (/^(?:#\w+|[a-z]+|rgba?\([\d\s,.]+\))$/i.test(value) && parseHexColor(value) !== undefined),
};

function createRules(groups: [names: string, rule: ValueRule][]): Map<string, ValueRule> {
  return new Map(groups.flatMap(([names, rule]) => names.split(" ").map((name) => [name, rule] as const)));
}

// The allowlists below hold only features whose pixels svg-allowlist.test.ts compares with Chromium's.
const SHAPE_ELEMENTS = "path|rect|circle|ellipse|line|polyline|polygon";
const ALLOWED_ELEMENT_PATTERN = new RegExp(
  `^(?:${SHAPE_ELEMENTS}|svg|g|defs|use|clipPath|linearGradient|radialGradient|stop)$`,
);
const PROPERTY_RULES = createRules([
  ["fill stroke", { test: (value) => FRAGMENT_URL_PATTERN.test(value) || COLOR_RULE.test(value) }],
  ["color stop-color", COLOR_RULE],
  ["opacity fill-opacity stroke-opacity stop-opacity stroke-miterlimit", NUMBER_LIST_PATTERN],
  ["stroke-width stroke-dashoffset", LENGTH_PATTERN],
  ["stroke-dasharray", /^(?:none|[\d\s,.]+)$/],
  ["stroke-linecap stroke-linejoin", /^(?:butt|round|square|miter|bevel)$/],
  ["fill-rule clip-rule", /^(?:nonzero|evenodd)$/],
  ["clip-path", FRAGMENT_URL_PATTERN],
  ["display", /^(?:inline|none)$/],
  ["shape-rendering", /^(?:auto|crispEdges|geometricPrecision)$/],
  ["enable-background", ANY_VALUE_PATTERN],
]);
const ATTRIBUTE_RULES = createRules([
  ["x y width height rx ry cx cy r x1 y1 x2 y2 offset", LENGTH_PATTERN],
  ["viewBox points", NUMBER_LIST_PATTERN],
  ["transform gradientTransform", TRANSFORM_LIST_PATTERN],
  ["gradientUnits clipPathUnits", UNITS_PATTERN],
  ["href xlink:href", /^#/],
  ["xmlns", /^http:\/\/www\.w3\.org\/2000\/svg$/],
  ["d preserveAspectRatio id class version role xml:space", ANY_VALUE_PATTERN],
  ["style", { test: areDeclarationsAllowed }],
]);
/** Matches element and attribute names that both librsvg and Chromium ignore. */
const IGNORED_NAME_PATTERN = /^(?:xmlns:|data-|aria-|inkscape:|sodipodi:|serif:)/;

const TOKEN_PATTERN =
  /<!--.*?-->|<(style|metadata|title|desc)(?:\s[^<>]*)?(?<!\/)>(.*?)<\/\1>|<([^\s/>]+)((?:"[^"]*"|'[^']*'|[^'">])*)>/gs;
const ATTRIBUTE_PATTERN = /([^\s=]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
/** librsvg joins the children of a clip path into one outline, in which overlaps can cancel out. */
const COMPOUND_CLIP_PATH_PATTERN = new RegExp(
  `<clipPath[^<>]*>(?!\\s*<(?:${SHAPE_ELEMENTS})\\s[^<>]*/>\\s*</clipPath>)`,
);

/** Whether `vector` uses only features that librsvg draws as Chromium does. */
export function isPlainSvg({ attributes, content }: Vector): boolean {
  for (const [, container, text = "", name, attributeText = ""] of content.matchAll(TOKEN_PATTERN)) {
    if (container === "style" && !isStyleSheetAllowed(text)) return false;
    if (!name || IGNORED_NAME_PATTERN.test(name)) continue;
    if (!ALLOWED_ELEMENT_PATTERN.test(name) || !areAttributesAllowed(attributeText)) return false;
  }
  return areAttributesAllowed(attributes) && !COMPOUND_CLIP_PATH_PATTERN.test(content);
}

function areAttributesAllowed(text: string): boolean {
  return [...text.matchAll(ATTRIBUTE_PATTERN)].every(
    ([, name = "", doubleQuoted, singleQuoted = ""]) =>
      IGNORED_NAME_PATTERN.test(name) ||
      (ATTRIBUTE_RULES.get(name) ?? PROPERTY_RULES.get(name))?.test(doubleQuoted ?? singleQuoted),
  );
}

function areDeclarationsAllowed(text: string): boolean {
  return text.split(";").every((declaration) => {
    const [name = "", ...value] = declaration.split(":").map((part) => part.trim());
    return name === "" || PROPERTY_RULES.get(name)?.test(value.join(":"));
  });
}

/** Allows rules for class selectors, which is what Illustrator writes. */
function isStyleSheetAllowed(css: string): boolean {
  return css.split("}").every((rule) => {
    const [selectors = "", declarations = ""] = rule.trim().split("{");
    const isClassList = selectors.split(",").every((selector) => /^\.[\w-]+$/.test(selector.trim()));
    return selectors === "" || (isClassList && areDeclarationsAllowed(declarations));
  });
}

const UNSUPPORTED_FEATURES: [pattern: RegExp, feature: string, remedy: string][] = [
  [/<(?:flow(?:Para|Span|Div)|textArea)(?:\s[^<>]*)?(?<!\/)>\s*[^\s<]/, "flowed text", "Convert the text to outlines"],
  [/<mesh(?:gradient)?[\s>]/i, "a mesh gradient", "Export it as a PNG"],
  [/<hatch[\s>]/, "a hatch fill", "Export it as a PNG"],
  [/<solidcolor[\s>]/i, "a <solidColor> fill", "Use a flat color instead"],
  [/<tref[\s>]/, "<tref> text", "Convert the text to outlines"],
];
const EXTERNAL_LINK_PATTERN =
  /<(?:image|img|feImage|use|\w+:include)\s(?:[^<>]*?[\s:])?(?:href|src)\s*=\s*["']\s*(?!data:|#)([^"'\s][^"']{0,79})/;

/** Throws if a browser would render the SVG with parts missing. `displayName` identifies the file in the message. */
export function assertDrawable({ content }: Vector, displayName = "The SVG"): void {
  const [, url] = EXTERNAL_LINK_PATTERN.exec(content) ?? [];
  if (url) {
    throw new AppError(
      "invalid",
      `${displayName} links to “${url}”, which is not in it. Export it with its images embedded.`,
    );
  }
  const [, feature, remedy] = UNSUPPORTED_FEATURES.find(([pattern]) => pattern.test(content)) ?? [];
  if (feature) throw new AppError("invalid", `${displayName} uses ${feature}, which no browser draws. ${remedy}.`);
}
