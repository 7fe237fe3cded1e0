import { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import { isTextPath } from "../../../src/core/site-paths";
import { loadPageResources, loadStylesheet } from "../../sites/css/page-resources";
import type { Range } from "../../sites/css/parse-rules";
import { listLeafRules, listRuleRanges, type RuleSelection, selectRules } from "../../sites/css/select-rules";
import { DEFAULT_PAGE_PATH, type SitePage } from "../../sites/site";
import type { FileRequest } from "../reply/parse-reply";
import { findSiteFile } from "../reply/resolve-paths";
import { getLanguage, type ShownText, showWholeText, splitIntoPieces } from "../reply/shown-text";

/** Limits in characters: of the selected rules of all stylesheets, and of all the files that the model requests. */
const MAX_RULES_LENGTH = 200_000;
const MAX_REQUESTED_LENGTH = 120_000;
const MAX_FILE_REQUESTS = 12;
/** A `<style>` element is shown apart from its page only if that omits this many characters, or if it is minified. */
const MIN_OMITTED_LENGTH = 4_000;
/** The number of characters that are shown on each side of a match in a file that is too long to show. */
const EXCERPT_RADIUS = 400;
const LIBRARY_PATH =
  /(^|\/)((node_modules|bower_components|vendors?|libs?|third[-_]?party|plugins)\/|(bootstrap|font-?awesome|normalize|jquery|bulma|foundation|animate|swiper|slick|owl|aos|magnific)\b[^/]*$)/i;

export interface ShownStylesheet extends ShownText {
  selection: RuleSelection;
  isLibrary: boolean;
  /** True if rules that can apply were omitted because of `MAX_RULES_LENGTH`. */
  isTruncated: boolean;
  /** Set for a requested stylesheet that the page does not load. */
  isUnlinked?: true;
}

function sumLengths(ranges: readonly Range[]): number {
  return ranges.reduce((sum, { start, end }) => sum + end - start, 0);
}

async function listSelectedRanges({ stylesheet, rules }: RuleSelection): Promise<Range[]> {
  return listRuleRanges(await stylesheet.getRules(), rules);
}

async function shouldShowApart(selection: RuleSelection): Promise<boolean> {
  const { text } = selection.stylesheet;
  if (selection.inlineOffset === undefined) return true;
  if (text.length < MIN_OMITTED_LENGTH) return false;
  const omittedRules = listLeafRules(await selection.stylesheet.getRules()).filter(
    (rule) => !selection.rules.has(rule),
  );
  if (sumLengths(omittedRules) >= MIN_OMITTED_LENGTH) return true;
  const tokens = new AssetSubstitution();
  return tokens.findAssetsIn(tokens.substituteAssets(`<style>${text}`)).some(({ content }) => content.includes("}"));
}

/** Returns the ranges around each occurrence of `filter` in `text`, ignoring case. */
function findExcerptRanges(text: string, filter: string): Range[] {
  const pattern = new RegExp(filter.replace(/\W/g, "\\$&"), "gi");
  return Array.from(text.matchAll(pattern), ({ index }) => ({
    start: Math.max(0, index - EXCERPT_RADIUS),
    end: Math.min(text.length, index + filter.length + EXCERPT_RADIUS),
  }));
}

/** The source code that the code model is shown in one step, and from which its edits are mapped back to files. */
export class SiteView {
  readonly stylesheets: ShownStylesheet[] = [];
  /** The files other than stylesheets that the model has requested. */
  readonly requestedFiles: ShownText[] = [];
  /** One sentence for each request. Undefined until the model has made its request. */
  requestOutcomes?: string[];
  readonly #filtersByPath = new Map<string, string[]>();
  #pageText: ShownText;

  /** Creates a view of only the page, in full. `page` is null if no page exists yet. */
  constructor(
    readonly page: SitePage | null,
    readonly tokens = new AssetSubstitution(),
    html = tokens.substituteAssets(page?.html ?? ""),
  ) {
    this.#pageText = showWholeText(page?.path ?? DEFAULT_PAGE_PATH, html);
  }

  /** Creates a view of `page` and of the CSS rules that can apply to it. */
  static async create(page: SitePage): Promise<SiteView> {
    const view = new SiteView(page, new AssetSubstitution(), "");
    const selections: RuleSelection[] = [];
    for (const selection of await selectRules(await loadPageResources(page.site, page.path)))
      if (await shouldShowApart(selection)) selections.push(selection);

    const { tokens } = view;
    let [html, offset] = ["", 0];
    for (const selection of selections) {
      const { path, stylesheet, inlineOffset } = selection;
      let token: string | undefined;
      if (inlineOffset !== undefined) {
        html += tokens.substituteAssets(page.html.slice(offset, inlineOffset));
        token = tokens.add(stylesheet.text);
        html += token;
        offset = inlineOffset + stylesheet.text.length;
      }
      if (token && view.stylesheets.some((other) => other.token === token)) continue;
      const isLibrary = !token && LIBRARY_PATH.test(path);
      view.stylesheets.push({
        ...showWholeText(path, ""),
        language: "css",
        selection,
        isLibrary,
        isTruncated: false,
        token,
      });
    }
    view.#pageText = showWholeText(page.path, html + tokens.substituteAssets(page.html.slice(offset)));
    await view.#showSelectedRules();
    return view;
  }

  get pageText(): ShownText {
    return this.#pageText;
  }

  /** The page, with its assets replaced by tokens. */
  get html(): string {
    return this.#pageText.pieces.join("");
  }

  /** Adds the requested files to the view. A stylesheet that is already in it gains the requested rules. */
  async showFiles(requests: readonly FileRequest[]): Promise<void> {
    const outcomes: string[] = [];
    let remainingLength = MAX_REQUESTED_LENGTH;
    for (const { path: name, filter } of requests.slice(0, MAX_FILE_REQUESTS)) {
      const path = this.page && findSiteFile(this.page, name);
      const length = path && isTextPath(path) ? await this.#showFile(path, filter, remainingLength) : undefined;
      const subject = filter ? `What contains “${filter}” in ${path}` : path;
      if (length === undefined) outcomes.push(`${name} is not a text file of the site.`);
      else if (length === 0)
        outcomes.push(`${path} has nothing more to show${filter ? ` that contains “${filter}”` : ""}.`);
      else outcomes.push(`${subject} is ${length > remainingLength ? "too long to show" : "now shown above"}.`);
      if (length && length <= remainingLength) remainingLength -= length;
    }
    if (requests.length > MAX_FILE_REQUESTS) outcomes.push(`Only the first ${MAX_FILE_REQUESTS} requests were served.`);
    this.requestOutcomes = outcomes;
  }

  /** Returns the texts other than the page that an edit can match in, including the unshown files among `namedPaths`. */
  async listOtherTexts(namedPaths: readonly string[]): Promise<ShownText[]> {
    const texts: ShownText[] = [...this.stylesheets, ...this.requestedFiles];
    for (const path of namedPaths) {
      if (!this.page?.site.files.has(path) || [this.#pageText, ...texts].some((text) => text.path === path)) continue;
      const text = this.tokens.substituteAssets(await this.page.site.readText(path));
      texts.push({ ...showWholeText(path, text), requiresName: true });
    }
    return texts;
  }

  /** Returns the full source of each changed file. `getUrls` maps image tokens to their URLs in the file at `path`. */
  restoreFiles(
    editedTexts: ReadonlyMap<ShownText, string[]>,
    getUrls: (path: string) => Map<string, string>,
  ): Record<string, string> {
    const restoreText = (text: ShownText, overrides = getUrls(text.path)): string =>
      (editedTexts.get(text) ?? text.pieces)
        .map((piece, index) => this.tokens.restoreAssets(piece, overrides) + (text.omissions[index] ?? ""))
        .join("");
    const { path: pagePath } = this.#pageText;
    const pageOverrides = getUrls(pagePath);
    for (const text of editedTexts.keys()) if (text.token) pageOverrides.set(text.token, restoreText(text));
    return Object.fromEntries(
      [...editedTexts.keys()].map((text) => [
        text.path,
        text.path === pagePath ? restoreText(this.#pageText, pageOverrides) : restoreText(text),
      ]),
    );
  }

  /** Libraries come last, so that they are truncated first. */
  async #showSelectedRules(): Promise<void> {
    let remainingLength = MAX_RULES_LENGTH;
    for (const shown of this.stylesheets.toSorted((a, b) => Number(a.isLibrary) - Number(b.isLibrary))) {
      const { rules, stylesheet } = shown.selection;
      for (const rule of listLeafRules(await stylesheet.getRules())) {
        if (!rules.has(rule)) continue;
        if (remainingLength > 0) remainingLength -= this.#measureRange(stylesheet.text, rule);
        if (remainingLength > 0) continue;
        rules.delete(rule);
        shown.isTruncated = true;
      }
      Object.assign(shown, splitIntoPieces(stylesheet.text, await listSelectedRanges(shown.selection), this.tokens));
    }
  }

  #measureRange(source: string, { start, end }: Range): number {
    const text = source.slice(start, end);
    return (text.includes("data:") ? this.tokens.substituteAssets(text) : text).length;
  }

  /** Returns the length of the requested text that is not shown yet. Shows it unless it is longer than `maxLength`. */
  async #showFile(path: string, filter: string | undefined, maxLength: number): Promise<number> {
    const { site, path: pagePath } = this.page as SitePage;
    if (path === pagePath || getLanguage(path) === "css") return this.#showRules(path, filter, maxLength);
    const shownIndex = this.requestedFiles.findIndex((text) => text.path === path);
    if (this.requestedFiles[shownIndex]?.omissions.length === 0) return 0;
    const source = await site.readText(path);
    let text = showWholeText(path, this.tokens.substituteAssets(source));
    if (filter && (text.pieces[0]?.length ?? 0) > maxLength) {
      const filters = [...(this.#filtersByPath.get(path) ?? []), filter];
      const ranges = filters.flatMap((other) => findExcerptRanges(source, other)).sort((a, b) => a.start - b.start);
      this.#filtersByPath.set(path, filters);
      text = { ...text, ...splitIntoPieces(source, ranges, this.tokens) };
    }
    const { length } = text.pieces.join("");
    if (length > 0 && length <= maxLength)
      this.requestedFiles[shownIndex < 0 ? this.requestedFiles.length : shownIndex] = text;
    return length;
  }

  async #showRules(path: string, filter: string | undefined, maxLength: number): Promise<number> {
    const { site, path: pagePath } = this.page as SitePage;
    const targets = this.stylesheets.filter((shown) => shown.path === path);
    if (targets.length === 0 && path !== pagePath) {
      const selection: RuleSelection = { path, stylesheet: await loadStylesheet(site, path), rules: new Set() };
      targets.push({
        ...showWholeText(path, ""),
        selection,
        isLibrary: LIBRARY_PATH.test(path),
        isTruncated: false,
        isUnlinked: true,
      });
    }
    let length = 0;
    for (const shown of targets) {
      const { stylesheet, rules } = shown.selection;
      const isRequested = ({ start, end }: Range): boolean =>
        !filter || stylesheet.text.slice(start, end).toLowerCase().includes(filter.toLowerCase());
      const addedRules = listLeafRules(await stylesheet.getRules()).filter(
        (rule) => !rules.has(rule) && isRequested(rule),
      );
      for (const rule of addedRules) length += this.#measureRange(stylesheet.text, rule);
      if (length > maxLength || addedRules.length === 0) continue;
      for (const rule of addedRules) rules.add(rule);
      const ranges = filter ? await listSelectedRanges(shown.selection) : [{ start: 0, end: stylesheet.text.length }];
      Object.assign(shown, splitIntoPieces(stylesheet.text, ranges, this.tokens));
      if (!this.stylesheets.includes(shown)) this.stylesheets.push(shown);
    }
    return length;
  }
}
