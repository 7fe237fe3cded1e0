import { loadPageResources } from "../../sites/css/page-resources";
import { listRuleRanges, selectRules } from "../../sites/css/select-rules";
import type { SitePage } from "../../sites/site";
import { formatPieces, splitIntoPieces } from "../reply/shown-text";
import { createAgentTokens } from "./agent-tokens";

/** Returns the rules of each stylesheet that can apply to `page` and that contain `filter`, ignoring case. */
export async function listPageRules({ site, path }: SitePage, filter = ""): Promise<{ path: string; css: string }[]> {
  const tokens = createAgentTokens();
  const stylesheets = [];
  for (const { path: file, stylesheet, rules } of await selectRules(await loadPageResources(site, path))) {
    const { text } = stylesheet;
    const matches = [...rules].filter(({ start, end }) =>
      text.slice(start, end).toLowerCase().includes(filter.toLowerCase()),
    );
    if (matches.length === 0) continue;
    const { pieces } = splitIntoPieces(text, listRuleRanges(await stylesheet.getRules(), new Set(matches)), tokens);
    stylesheets.push({ path: file, css: formatPieces(pieces).trim() });
  }
  return stylesheets;
}
