import { truncateText } from "../../../../src/core/format";
import { splitSelectorList } from "../syntax/selectors";
import {
  getAttribute,
  getClasses,
  getText,
  isElement,
  listAncestry,
  listNodes,
  type SourceNode,
} from "../syntax/source-node";

/** The grammatical subject of a summary. */
export interface Subject {
  name: string;
  isPlural: boolean;
}

const TAG_NOUNS = new Map(
  Object.entries({
    headline: "h1",
    heading: "h2 h3 h4 h5 h6",
    paragraph: "p",
    link: "a",
    image: "img picture",
    graphic: "svg path circle rect g",
    navigation: "nav",
    page: "html body :root *",
    "main content": "main",
    sidebar: "aside",
    list: "ul ol dl",
    "list item": "li dt dd",
    field: "input textarea select",
    quote: "blockquote",
    caption: "figcaption caption",
    divider: "hr",
    "table cell": "td th",
    "table row": "tr",
    "line break": "br",
    icon: "i",
    "bold text": "strong b",
    text: "span small em",
    block: "div",
    embed: "iframe",
    "page title": "title",
    "page setting": "meta",
  }).flatMap(([noun, tags]) => tags.split(" ").map((tag) => [tag, noun])),
);
const ABBREVIATIONS = new Map(
  Object.entries({
    btn: "button",
    img: "image",
    pic: "image",
    nav: "navigation",
    bg: "background",
    cta: "call to action",
    bs: "",
    small: "small text",
    meta: "details",
    xs: "extra-small",
    sm: "small",
    md: "medium",
    lg: "large",
    xl: "extra-large",
    rgb: "",
  }),
);
const UTILITY_CLASS_PATTERN =
  /\d|^(is|has|js|d|text|align|justify|items|col|row|flex|grid|w|h|[mp][trblxyse]?|bg|fa[srb]?|f[sw]|fst|font|lh|gap|rounded|shadow|border|lead|small|position|inner|wrapper|container|clearfix|active|alt|special|major|fit|left|right)(-|$)/;
const MODIFIER_PATTERN =
  /^(upper|lower|inner|outer|top|bottom|left|right|primary|secondary|dark|light|(extra-)?(small|large)|medium)$/;
const REGION_TAG_PATTERN = /^(header|footer|nav|section|article|aside|form)$/;
const MAX_QUOTE_LENGTH = 28;

export function capitalizeText(text: string): string {
  return text.replace(/^“?./, (letter) => letter.toUpperCase());
}

export function quoteText(text: string, maxLength = MAX_QUOTE_LENGTH): string {
  return `“${truncateText(text, maxLength).replace(/\s+\S*…$/, "…")}”`;
}

export function joinWords(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(", ")} and ${words.at(-1)}` : (words[0] ?? "");
}

/** Turns an identifier such as `btn-primary` or `mainNav` into words. */
export function humanizeIdentifier(identifier: string): string {
  const words =
    identifier
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const names = words.map((word) => ABBREVIATIONS.get(word) ?? word).filter(Boolean);
  if (names[0] === "button") return [...names.slice(1), "button"].join(" ");
  // `list-hours-item` is an item of the hours list.
  if (names[0] === "list" && names[1] && !/^(item|group)s?$/.test(names[1])) names.splice(0, 2, names[1], "list");
  // A class name ends with its modifier, which in English comes first.
  const modifier = names.at(-1) ?? "";
  return (MODIFIER_PATTERN.test(modifier) ? [modifier, ...names.slice(0, -1)] : names).join(" ");
}

function pluralizeName(name: string): string {
  return /(s|text|navigation|content|page|action|meta|code|info|inner|\d)$/.test(name)
    ? name
    : `${name.replace(/([^aeiou])y$/, "$1ie").replace(/(x|[cs]h)$/, "$1e")}s`;
}

function isPluralNoun(name: string): boolean {
  return /[^su]s$/.test(name) && !/(news|series)$/.test(name);
}

function singularizeName(name: string): string {
  return name.replace(/ies$/, "y").replace(/(?<=x|ss|[cs]h)es$|s$/, "");
}

function isButton(element: SourceNode): boolean {
  const hasButtonClass = getClasses(element).some((name) => /(^|-)(btn|button|cta)(-|$)/.test(name));
  const isButtonInput = /^(submit|button|reset)$/.test(getAttribute(element, "type") ?? "");
  return element.name === "button" || isButtonInput || (element.name === "a" && hasButtonClass);
}

/** A `<span>` that is all of its parent's content only styles it. */
function isStyleWrapper({ name, parent }: SourceNode): boolean {
  return name === "span" && parent !== undefined && isElement(parent) && parent.children.length === 1;
}

export function getNoun(element: SourceNode): string {
  if (isButton(element)) return "button";
  const identifier = [getAttribute(element, "id") ?? [], getClasses(element)]
    .flat()
    .find((name) => name && !UTILITY_CLASS_PATTERN.test(name));
  if (element.parent && isStyleWrapper(element)) return getNoun(element.parent);
  if (identifier && /^(div|span|i|ul)$/.test(element.name)) return humanizeIdentifier(identifier);
  if (element.name === "div" && element.children.some(({ type }) => type === "text")) return "text";
  return TAG_NOUNS.get(element.name) ?? element.name;
}

/** Returns a name that tells `element` from others of its kind, such as `link “Classes”`. */
export function nameElement(element: SourceNode): string {
  const noun = getNoun(element);
  const isPageRegion = /^(header|footer|nav)$/.test(element.name) && findRegion(element) === element;
  if (isPageRegion || /^(h1|html|body|main|title|script|form)$/.test(element.name)) return noun;
  if (element.name === "link") return /font/.test(getAttribute(element, "href") ?? "") ? "web font link" : "file link";
  const heading = listNodes(element).find((node) => isElement(node) && /^h[1-6]$/.test(node.name));
  const label =
    getText(heading ?? element) ||
    ["alt", "aria-label", "placeholder", "value", "name"].map((name) => getAttribute(element, name)).find(Boolean) ||
    /^(?!data:).*?([^/?]+)(\?.*)?$/.exec(getAttribute(element, "src") ?? "")?.[1];
  return label ? `${noun} ${quoteText(label)}` : noun;
}

/** Returns the header, the footer or the section of the page that `element` is in. */
export function findRegion(element: SourceNode): SourceNode | undefined {
  const isRegion = (node: SourceNode): boolean =>
    isElement(node) &&
    (REGION_TAG_PATTERN.test(node.name) ||
      /^(header|footer|nav|banner|hero|sidebar)$/.test(getAttribute(node, "id") ?? ""));
  return listAncestry(element).findLast(isRegion);
}

function nameCompound(compound: string): string {
  // `.text-muted` is muted text.
  const [, textStyle] = /^\.text-([a-z]+)$/.exec(compound) ?? [];
  if (textStyle) return `${textStyle} text`;
  const identifiers = Array.from(
    compound.replace(/\(.*\)|\[.*\]/g, "").matchAll(/[.#]([\w-]+)/g),
    ([, name]) => name as string,
  );
  const tag = /^([a-z][\w-]*|\*|:root)/.exec(compound)?.[1] ?? "";
  if (/type="?(submit|button|reset)/.test(compound)) return "button";
  const [firstName, modifier] = identifiers
    .filter((name, index) => index === 0 || !/\d/.test(name))
    .map(humanizeIdentifier);
  if (firstName === undefined) return TAG_NOUNS.get(tag) ?? tag;
  // A class such as `major` in `header.major` is an adjective.
  const isAdjective = tag !== "" && UTILITY_CLASS_PATTERN.test(identifiers[0] as string) && tag !== "div";
  if (isAdjective) return `${firstName.replace(/ text$/, "")} ${TAG_NOUNS.get(tag) ?? tag}`;
  if (!modifier || modifier.includes(firstName)) return modifier || firstName;
  // A longer row of nouns is unreadable, so the modifier is quoted, and only the head of the name follows it.
  const words = firstName.split(" ");
  return words.length > 2 ? `“${modifier}” ${words.slice(-2).join(" ")}` : `${modifier} ${firstName}`.trim();
}

function nameSelector(selector: string): string {
  const compounds = selector.match(/(?:\([^)]*\)|\[[^\]]*\]|[^\s>+~])+/g) ?? [];
  const lastCompound = compounds.pop() ?? "";
  const name = (compounds.length > 0 && lastCompound.startsWith("*") ? "" : nameCompound(lastCompound)) || "element";
  const scopes = compounds.filter(
    (compound) => /[.#]|^(header|footer|nav|form|table|article)/.test(compound) && !/^(body|html)/.test(compound),
  );
  const scope = scopes.map(nameCompound).findLast((scopeName) => !UTILITY_CLASS_PATTERN.test(scopeName));
  const isSpecific =
    name === "headline" || lastCompound.includes("#") || (lastCompound.includes(".") && name.includes(" "));
  return scope && !isSpecific && !name.includes(scope)
    ? `${isPluralNoun(scope) ? singularizeName(scope) : scope} ${name}`
    : name;
}

/** Whether `selector` is one class that names a style, and not a thing. */
function isUtilitySelector(selector: string): boolean {
  return /^\.(text-\w+|bg|border|f[sw]|font|rounded|shadow)-[\w-]+$/.test(selector);
}

/** Names what the rules with `selectorLists` style. `elements` are their matches. */
export function nameRuleSubject(selectorLists: readonly string[], elements: readonly SourceNode[]): Subject {
  const selectors = selectorLists.flatMap(splitSelectorList);
  let names = [...new Set(selectors.map(nameSelector))];
  const nouns = [...new Set(elements.map(getNoun))];
  const isVague = names.some((name) => /\d|element$/.test(name)) || selectors.every(isUtilitySelector);
  if (nouns.length > 0 && (isVague || nouns.length < names.length)) names = nouns;
  else if (selectors.every(isUtilitySelector))
    return { name: `the style ${quoteText(selectors[0]?.slice(1) ?? "", 40)}`, isPlural: false };
  if (names.length > 1) names = [...new Set(names.map((name) => name.replace("headline", "heading")))];
  if (names.includes("page")) names = ["page"];
  const isPlural = elements.length !== 1 && names[0] !== "page";
  const words = isPlural ? names.map(pluralizeName) : names;
  const name = joinWords(words.length > 2 ? [...words.slice(0, 2), "more"] : words);
  return { name, isPlural: words.length > 1 || isPluralNoun(name) };
}

export function nameElements(elements: readonly SourceNode[]): Subject {
  const names = [...new Set(elements.map(nameElement))];
  const nouns = [...new Set(elements.map(getNoun))];
  if (names.length <= 1) return { name: names[0] ?? "page", isPlural: false };
  if (nouns.length === 1) return { name: `${elements.length} ${pluralizeName(nouns[0] as string)}`, isPlural: true };
  return { name: `${names[0]} and ${names.length - 1} more`, isPlural: true };
}
