import { LRUCache } from "lru-cache";
import {
  type AddedChange,
  type Change,
  type ChangeSelection,
  describeOmission,
  type LastChange,
  type OfferedChange,
} from "../../../src/core/editing/changes";
import { AppError } from "../../../src/core/errors";
import { formatNames } from "../../../src/core/format";
import { Site } from "../../sites/site";
import type { AssetStore } from "../../storage/assets/asset-store";
import type { IterationStore } from "../../storage/repositories/iterations";
import type { IterationSource, SourceLoader, SourceRef } from "../chains/iteration-source";
import type * as Operations from "./operations";
import type { ChangeSet, EditedChange } from "./split-changes";

/** `page` is a draft that has the selection `from`, and whose other edits are kept. */
export interface SelectionUpdate {
  page?: string;
  from: ChangeSelection;
  to: ChangeSelection;
}

/** A change set retains the syntax trees of its files, so few are cached. */
const MAX_CACHED_CARDS = 8;

/** The parsers are loaded on first use, because they would slow down the start of the server. */
export function loadChangeOperations(): Promise<typeof Operations> {
  return import("./operations");
}

function quoteSummaries(changes: readonly EditedChange[]): string {
  return formatNames(changes.map(({ change }) => `“${change.summary}”`));
}

/** Splits cards into changes, and makes sites from a selection of them. It stores no record. */
export class ChangeService {
  readonly #changeSets = new LRUCache<string, Promise<ChangeSet>>({ max: MAX_CACHED_CARDS });

  constructor(
    private readonly iterations: IterationStore,
    private readonly sources: SourceLoader,
    private readonly assets: AssetStore,
  ) {}

  /** A card that was written from the goal alone has no earlier version, and so no changes. */
  async listChanges(cardId: string): Promise<Change[]> {
    return (await this.#getChangeSet(cardId))?.changes.map(({ change }) => change) ?? [];
  }

  /** Lists the visible changes of `cardId`, each with what adding it to the page value `targetPage` would do. */
  async listOffers(cardId: string, targetPage: string): Promise<OfferedChange[]> {
    const [changeSet, target] = [await this.#getChangeSet(cardId), await Site.load(this.assets, targetPage)];
    if (!changeSet) return [];
    const adder = new (await loadChangeOperations()).ChangeAdder(changeSet, target);
    const offers: OfferedChange[] = [];
    for (const entry of changeSet.changes)
      if (entry.change.kind !== "formatting") offers.push({ ...entry.change, ...(await adder.getOutcome(entry)) });
    return offers;
  }

  /** Returns the site of `source` without the changes in `revert` and with those in `apply`, and a summary of that. */
  async mixChanges(
    { cardId, page }: Pick<IterationSource, "cardId" | "page">,
    { revert = [], apply = [] }: ChangeSelection,
  ): Promise<{ site: Site; summary: string }> {
    if (page === null)
      throw new AppError("invalid", '"revert" and "apply" need a page, and this chain has only a goal.');
    const { ChangeAdder, removeEdits } = await loadChangeOperations();
    let site = await Site.load(this.assets, page);
    const sentences: string[] = [];
    if (revert.length > 0) {
      if (cardId === null) throw new AppError("invalid", 'Invalid "revert": the Original has no changes to take back.');
      const { changeSet, changes } = await this.#selectChanges(cardId, revert);
      site = await removeEdits(
        changeSet.context.diff,
        changes.flatMap(({ edits }) => edits),
      );
      sentences.push(`Took back ${quoteSummaries(changes)}.`);
    }
    for (let index = 0; index < apply.length; ) {
      // Consecutive changes of one card are added together, which preserves their order in the source.
      const iterationId = apply[index]?.iterationId as string;
      const items: AddedChange[] = [];
      while (apply[index]?.iterationId === iterationId) items.push(apply[index++] as AddedChange);
      const changeIds = items.map(({ changeId }) => changeId);
      const { changeSet, changes } = await this.#selectChanges(iterationId, changeIds);
      const omittedPartIds = items.flatMap(({ without = [] }) => without);
      const result = await new ChangeAdder(changeSet, site).addChanges(changes, omittedPartIds);
      site = result.site;
      sentences.push(`Added ${quoteSummaries(changes)}${describeOmission(result.omittedSummaries)}.`);
    }
    return { site, summary: sentences.join(" ") };
  }

  /** Returns the asset of the page value that has the selection `to`. */
  async previewSelection(ref: SourceRef, { page, from, to }: SelectionUpdate): Promise<string> {
    const source = this.sources.load(ref);
    const { site } = await this.mixChanges(source, to);
    if (page === undefined) return site.save();
    const [{ site: previousSite }, draft] = [await this.mixChanges(source, from), await Site.load(this.assets, page)];
    const describeConflict = (reason: string): string =>
      `This conflicts with your unsaved edits: ${reason.replace("this card", "the draft")}. Undo that edit first.`;
    return (await (await loadChangeOperations()).mergeVersions(previousSite, site, draft, describeConflict)).save();
  }

  /** Returns the asset of the page value `target` with the edits that lead from `base` to `edited`. */
  async mergePage(target: string, base: string, edited: string): Promise<string> {
    const { mergeVersions } = await loadChangeOperations();
    const loadSite = (page: string): Promise<Site> => Site.load(this.assets, page);
    const describeConflict = (reason: string): string =>
      `The edits were not moved, because ${reason.replace("this card", "the later card")}. Undo the edit of that part first.`;
    return (
      await mergeVersions(await loadSite(base), await loadSite(edited), await loadSite(target), describeConflict)
    ).save();
  }

  /** Returns null if no card up to `cardId` changed the element, or if the page's source does not have it. */
  async findLastChange(cardId: string, selector: string, path?: string): Promise<LastChange | null> {
    const { ElementFinder, loadSourceFile, traceElement } = await loadChangeOperations();
    const link = this.iterations.getLink(cardId);
    const page = await (await Site.load(this.assets, link.page)).getPage(path ?? link.path);
    const file = await loadSourceFile(page.site, page.path);
    let offset = file && new ElementFinder(file.root).findRendered(selector)[0]?.start;
    for (
      let id: string | null = cardId;
      id !== null && offset !== undefined;
      id = this.iterations.getLink(id).parent_id
    ) {
      const changeSet = await this.#getChangeSet(id);
      if (!changeSet) return { iterationId: id, changeId: null, summary: "Written from the goal" };
      const result = await traceElement(changeSet, page.path, offset);
      if (typeof result === "object")
        return { iterationId: id, changeId: result.change.id, summary: result.change.summary };
      offset = result;
    }
    return null;
  }

  /** Returns the selectors in the page value `to` of the elements that `selectors` match in `from`. */
  async followSelectors(from: string, to: string, path: string, selectors: string[]): Promise<(string | null)[]> {
    const { followSelectors } = await import("../locks/follow-selector");
    const [before, after] = [await Site.load(this.assets, from), await Site.load(this.assets, to)];
    const page = await before.getPage(path);
    return (await followSelectors(before, after, page.path, selectors)).map((selector) => selector ?? null);
  }

  async #selectChanges(
    cardId: string,
    ids: readonly string[],
  ): Promise<{ changeSet: ChangeSet; changes: EditedChange[] }> {
    const changeSet = await this.#getChangeSet(cardId);
    const unknownId = ids.find((id) => !changeSet?.changes.some(({ change }) => change.id === id));
    if (changeSet && unknownId === undefined)
      return { changeSet, changes: changeSet.changes.filter(({ change }) => ids.includes(change.id)) };
    const message = `Card "${cardId}" has no change "${unknownId}". GET /iterations/${cardId}/changes lists its changes.`;
    throw new AppError("invalid", message);
  }

  async #getChangeSet(cardId: string): Promise<ChangeSet | undefined> {
    const { page_input: input, page: output, path } = this.iterations.getCard(cardId);
    if (input === null) return undefined;
    const changeSet =
      this.#changeSets.get(cardId) ??
      Promise.all([loadChangeOperations(), Site.load(this.assets, input), Site.load(this.assets, output)]).then(
        ([{ splitChanges }, before, after]) => splitChanges(before, after, path),
      );
    this.#changeSets.set(cardId, changeSet);
    changeSet.catch(() => this.#changeSets.delete(cardId));
    return changeSet;
  }
}
