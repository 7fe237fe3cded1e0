import { type BrandKit, createUniqueName, TYPE_FIELDS, TYPE_PROPERTIES } from "../../../src/core/brand/kit";
import { describeToken } from "../../../src/core/brand/token-values";
import { isSelfContained } from "../../sites/editing/source/css-declarations";
import { escapeCss } from "../../sites/escape";

export function writeCssVariables(kit: BrandKit): string {
  const usedNames = new Set<string>();
  const lines: string[] = [];
  const references = new Map<string, string>();

  /** Returns the `var()` that refers to the new variable. */
  function addVariable(path: string[], value: string): string {
    const words = path
      .join(" ")
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu);
    const name = createUniqueName(`--${words?.join("-") ?? "token"}`, usedNames, "-");
    usedNames.add(name);
    // A value that could end its declaration is written as a string.
    lines.push(`  ${name}: ${isSelfContained(value) ? value : `"${escapeCss(value)}"`};\n`);
    return `var(${name})`;
  }

  for (const { name, value } of kit.colors) references.set(`color ${name}`, addVariable(["color", name], value));
  for (const { family, genericFamily } of kit.fonts) {
    const isKeyword = /^(system-ui|ui-[a-z-]+|(sans-)?serif|monospace)$/.test(family);
    const stack = `${isKeyword ? family : `"${escapeCss(family)}"`}, ${genericFamily}`;
    references.set(`font ${family}`, addVariable(["font", family], stack));
  }
  for (const style of kit.typeScale) {
    for (const field of TYPE_FIELDS) {
      const value = style[field];
      const fontReference = field === "fontFamily" ? references.get(`font ${value}`) : undefined;
      if (value) addVariable(["text", style.name, TYPE_PROPERTIES[field]], fontReference ?? value);
    }
  }
  // The fields of a type style have their own variables, and CSS has no single value for them.
  for (const token of kit.tokens.filter(({ type }) => type !== "typography"))
    addVariable(token.path, references.get(`${token.type} ${token.alias}`) ?? describeToken(kit, token));
  return `:root {\n${lines.join("")}}\n`;
}
