import { listVariableNames } from "../../../sites/editing/source/css-declarations";
import { CSS_URL, readCssUrl } from "../../../sites/references";
import type { Site } from "../../../sites/site";
import { listNodes, type SourceNode } from "../syntax/source-node";

/**
 * The names that tie parts of a site together, each as `kind name`. A class is "defined" by a rule or a script that
 * mentions it, and "used" by markup.
 */
export interface Symbols {
  defined: Set<string>;
  used: Set<string>;
}

const URL_PATTERN = new RegExp(CSS_URL, "gi");
const ID_REFERENCE_PATTERN = /^(for|form|list|aria-(labelledby|describedby|controls)|popovertarget)$/;

export function createSymbols(): Symbols {
  return { defined: new Set(), used: new Set() };
}

function addUrl(symbols: Symbols, url: string, site: Site, path: string): void {
  if (url.startsWith("data:")) return;
  const filePath = site.resolveUrl(url, path);
  if (filePath && filePath !== path) symbols.used.add(`file ${filePath}`);
  const fragment = /#([\w-]+)$/.exec(url)?.[1];
  if (fragment) symbols.defined.add(`id ${fragment}`);
  for (const [, families = ""] of url.matchAll(/[?&]family=([^&]+)/g))
    for (const family of families.split("|"))
      symbols.defined.add(
        `font ${family
          .replace(/:.*/, "")
          .replace(/\+|%20/g, " ")
          .toLowerCase()}`,
      );
}

function addValue(symbols: Symbols, property: string, value: string, site: Site, path: string): void {
  for (const name of listVariableNames(value)) symbols.used.add(`variable ${name}`);
  for (const [url] of value.matchAll(URL_PATTERN)) addUrl(symbols, readCssUrl(url), site, path);
  if (property === "@import" && value.startsWith('"')) addUrl(symbols, value.split('"')[1] ?? "", site, path);
  if (/^(--|style$|font(-family)?$)/.test(property) && !value.includes("url("))
    for (const part of value.split(","))
      symbols.used.add(`font ${(/"(.*?)"/.exec(part)?.[1] ?? part.replace(/.*:/, "")).toLowerCase()}`);
  if (/animation(-name)?$|^style$/.test(property))
    for (const name of value.match(/[\w-]+/g) ?? []) symbols.used.add(`animation ${name}`);
}

export function addScriptSymbols({ defined }: Symbols, code: string): void {
  for (const name of new Set(code.match(/(?<=["'`.#])[a-z][\w-]*(?=["'`\s.,:[])/gi)))
    defined.add(`class ${name}`).add(`id ${name}`);
}

/** Adds the symbols of `node` itself and of its attributes. */
export function addOwnSymbols(symbols: Symbols, node: SourceNode, site: Site, path: string): void {
  const { type, name, value, parent } = node;
  const { defined, used } = symbols;
  for (const attribute of node.attributes) addOwnSymbols(symbols, attribute, site, path);
  if (type === "text" && parent?.name === "script") addScriptSymbols(symbols, value);
  if (type === "rule") {
    const animationName = /^@[\w-]*keyframes (.*)/.exec(name)?.[1];
    if (animationName) defined.add(`animation ${animationName}`);
    for (const [, sign, identifier = ""] of name.startsWith("@") ? [] : name.matchAll(/([.#])((?:[\w-]|\\.)+)/g))
      defined.add(`${sign === "." ? "class" : "id"} ${identifier.replaceAll("\\", "")}`);
    for (const [, attributeName] of name.matchAll(/\[(data-[\w-]+)/g)) defined.add(`attribute ${attributeName}`);
  } else if (type === "declaration") {
    if (name.startsWith("--")) defined.add(`variable ${name}`);
    if (name === "font-family" && parent?.name === "@font-face")
      defined.add(`font ${value.replaceAll('"', "").toLowerCase()}`);
    else addValue(symbols, name, value, site, path);
  } else if (type === "attribute") {
    if (name.startsWith("data-")) used.add(`attribute ${name}`);
    if (name === "class") for (const className of value.split(" ")) used.add(`class ${className}`);
    else if (name === "id") used.add(`id ${value}`);
    else if (ID_REFERENCE_PATTERN.test(name)) for (const id of value.split(" ")) defined.add(`id ${id}`);
    else if (/(href|src|poster|target)$/.test(name)) addUrl(symbols, value, site, path);
    else if (name.endsWith("srcset"))
      for (const source of value.split(/,\s/)) addUrl(symbols, source.replace(/ .*/, ""), site, path);
    else if (/^(style|fill|stroke)$/.test(name)) addValue(symbols, name, value, site, path);
    if (name === "style")
      for (const [, variable] of value.matchAll(/(--[\w-]+):/g)) defined.add(`variable ${variable}`);
  }
}

export function addSymbols(symbols: Symbols, root: SourceNode, site: Site, path: string): void {
  for (const node of listNodes(root)) addOwnSymbols(symbols, node, site, path);
}
