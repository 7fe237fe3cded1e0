import { loadPageResources } from "../../sites/css/page-resources";
import { yieldIfDue } from "../../sites/css/yielder";
import { listVariableNames } from "../../sites/editing/source/css-declarations";
import type { Site } from "../../sites/site";
import { getCondition, getSelector } from "./diff/style-deltas";
import { addOwnSymbols, createSymbols } from "./grouping/symbols";
import { loadSourceFile } from "./syntax/source-file";
import { listNodes } from "./syntax/source-node";

/** A declaration that uses a variable. */
export interface VariableUse {
  path: string;
  selector: string;
  property: string;
}

const MAX_VARIABLE_DEPTH = 8;

/** Returns `pagePath` and the stylesheets that it loads. */
export async function listStylePaths(site: Site, pagePath: string): Promise<string[]> {
  if (!site.files.has(pagePath)) return [];
  const { stylesheets } = await loadPageResources(site, pagePath);
  return [...new Set([...stylesheets.map(({ path }) => path), pagePath])];
}

/** The declarations and symbols of some files of one version of a site. */
export class StyleIndex {
  readonly symbols = createSymbols();
  /** By variable name, or by `selector property`, outside at-rules. The last declaration wins. */
  readonly #values = new Map<string, string>();
  readonly #usesByVariable = new Map<string, VariableUse[]>();

  /** Indexes `pagePath`, its stylesheets, and those of `otherPaths` that `site` has. */
  static async create(site: Site, pagePath: string, otherPaths: Iterable<string>): Promise<StyleIndex> {
    const index = new StyleIndex();
    for (const path of site.files.keys()) index.symbols.defined.add(`file ${path}`);
    for (const path of new Set([...(await listStylePaths(site, pagePath)), ...otherPaths])) {
      const file = await loadSourceFile(site, path);
      for (const node of file ? listNodes(file.root) : []) {
        addOwnSymbols(index.symbols, node, site, path);
        if (node.type !== "declaration") continue;
        const use = { path, selector: getSelector(node), property: node.name };
        for (const name of listVariableNames(node.value))
          if (!index.#usesByVariable.get(name)?.push(use)) index.#usesByVariable.set(name, [use]);
        const isGlobal = /^(:root|html|body)(,|$)/.test(use.selector) || !index.#values.has(node.name);
        if (getCondition(node) === "") {
          index.#values.set(`${use.selector} ${node.name}`, node.value);
          if (node.name.startsWith("--") && isGlobal) index.#values.set(node.name, node.value);
        }
        await yieldIfDue();
      }
    }
    return index;
  }

  getValue(selector: string, property: string): string | undefined {
    return this.#values.get(`${selector} ${property}`);
  }

  /** Substitutes the variables in `value`, and removes `!important`. */
  resolveValue(value: string, depth = 0): string {
    const substituteVariable = (text: string, name: string): string => {
      const definition = depth < MAX_VARIABLE_DEPTH ? this.#values.get(name) : undefined;
      return definition === undefined ? text : `${this.resolveValue(definition, depth + 1)} `.slice(0, 200);
    };
    return value
      .slice(0, 200)
      .replace(/!important$/i, "")
      .replace(/var\((--[^\s,)]+)(?:,[^()]*)?\)/g, substituteVariable)
      .trim();
  }

  /** Returns the standard declarations that use `variable`, directly or through other variables. */
  listUses(variable: string): VariableUse[] {
    const variables = new Set([variable]);
    const uses: VariableUse[] = [];
    for (const name of variables)
      for (const use of this.#usesByVariable.get(name) ?? [])
        if (use.property.startsWith("--")) variables.add(use.property);
        else uses.push(use);
    return uses;
  }
}
