import { lexer } from "css-tree";
import { AppError } from "../../../src/core/errors";
import { interpolateTemplate, type TemplateVariable } from "../../../src/core/workflow/template-variables";
import { colorSchema } from "../../../src/nodes/color-fields";
import { CSS_COMMENT, CSS_STRING, CSS_URL } from "../references";
import { splitFallback } from "./row";

export interface Declaration {
  property: string;
  /** Still contains its `{{…}}` variables. */
  value: string;
}

/** Matches a color, length, keyword or function of them. Excludes text that could end a declaration or load a file. */
const SAFE_VALUE_PATTERN = /^(?!.*(url|src|image-set)\(|.*\/\*)[\p{L}\p{N} #%.,()+*/_-]+$/iu;
/** A comment, a `url()`, a string or a variable: the tokens whose content is not CSS syntax. */
export const OPAQUE_TOKEN_PATTERN = new RegExp(`${CSS_COMMENT}|${CSS_URL}|${CSS_STRING}|\\{\\{[^{}\\n]+\\}\\}`, "gi");
/** One value of each common type. If none is valid in a declaration, the lexer does not support its syntax. */
const PROBE_VALUES = ["inherit", "red", "1", "1px", "1deg", "000000"];

/** Returns a function that gives the declaration at an offset in `css`, or undefined in a selector or an at-rule. */
export function indexDeclarations(css: string): (offset: number) => Declaration | undefined {
  const maskedCss = css.replace(OPAQUE_TOKEN_PATTERN, (token) =>
    (token.startsWith("/*") ? " " : "_").repeat(token.length),
  );
  return (offset) => {
    const start = Math.max(...[..."{;}"].map((char) => maskedCss.lastIndexOf(char, offset))) + 1;
    const end = offset + maskedCss.slice(offset).search(/[{;}]|$/);
    const [prefix, property] = /^\s*([\w-]+)\s*:/.exec(maskedCss.slice(start, offset)) ?? [];
    if (!prefix || !property || maskedCss[end] === "{") return undefined;
    const value = css
      .slice(start + prefix.length, end)
      .replace(/!\s*important\s*$/i, "")
      // A variable in `url()` names an image, which need not be a column.
      .replace(new RegExp(CSS_URL, "gi"), "url(image)");
    return { property, value };
  };
}

/** Returns the declaration itself or, for a custom property, the declarations in `layout` that read it. */
function findConsumers({ property, value }: Declaration, layout: string): Declaration[] {
  if (!property.startsWith("--")) return [{ property, value }];
  const referencePattern = `var\\(\\s*${property}\\s*(?:,[^()]*)?\\)`;
  const usagePattern = new RegExp(
    `[{;"'\\s]([a-z][a-z-]*)\\s*(?::|=["'])([^;{}"':]*)${referencePattern}([^;{}"'!]*)`,
    "g",
  );
  return [...layout.matchAll(usagePattern)].map(([, name = "", valuePrefix, valueSuffix]) => ({
    property: name,
    value: `${valuePrefix}${value}${valueSuffix}`,
  }));
}

/** Parses the informal colors of a spreadsheet, such as `9c3d1f` and `dark blue`. */
function parseColor(text: string): string | undefined {
  return colorSchema.safeParse(text.includes("(") ? text : text.replace(/[\s_-]/g, "")).data;
}

/**
 * Returns the CSS for `variable`. Throws if it would make `declaration` invalid, because a browser silently drops such
 * a declaration and uses the layout's previous value.
 */
export function resolveCssValue(
  variable: TemplateVariable,
  declaration: Declaration | undefined,
  layout: string,
  readValue: (variable: TemplateVariable) => string,
): string {
  const inputValue = readValue(variable).trim();
  if (!SAFE_VALUE_PATTERN.test(inputValue) || inputValue.split("(").length !== inputValue.split(")").length)
    throw new AppError(
      "invalid",
      `${variable.raw} is used in CSS, and its value “${inputValue.slice(0, 60)}” is not a colour, size or keyword.`,
    );
  if (!declaration || /var\(/i.test(inputValue)) return inputValue;

  function isValid({ property, value }: Declaration, candidate: string): boolean {
    // The other variables are validated separately, so accept either their raw or their parsed color value.
    return [
      readValue,
      (otherVariable: TemplateVariable): string => parseColor(readValue(otherVariable)) ?? readValue(otherVariable),
    ].some((readOtherValue) => {
      const text = interpolateTemplate(value, (otherVariable) =>
        otherVariable.raw === variable.raw ? candidate : readOtherValue(otherVariable),
      );
      return !lexer.matchProperty(property, text).error;
    });
  }

  const { name, fallback = "" } = splitFallback(variable);
  const checkableConsumers = findConsumers(declaration, layout).filter((consumer) =>
    PROBE_VALUES.some((probe) => isValid(consumer, probe)),
  );
  // If the lexer cannot determine the expected type, infer a color from the variable's name or fallback.
  const isColor = (/colou?r$/i.test(name) || parseColor(fallback)) && !declaration.value.includes(`#${variable.raw}`);
  if (checkableConsumers.length === 0 && isColor)
    checkableConsumers.push({ property: "background", value: variable.raw });
  const resolvedValue = [inputValue, parseColor(inputValue)].find(
    (candidate) => candidate && checkableConsumers.every((consumer) => isValid(consumer, candidate)),
  );
  if (resolvedValue) return resolvedValue;
  const { property } = declaration;
  const remedy = checkableConsumers.every((consumer) => isValid(consumer, "red"))
    ? " Write a colour like #9c3d1f or navy."
    : "";
  throw new AppError(
    "invalid",
    `${variable.raw} is “${inputValue.slice(0, 60)}”, which is not valid for “${property}”.${remedy}`,
  );
}
