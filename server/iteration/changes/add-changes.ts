import type { OfferedChange } from "../../../src/core/editing/changes";
import { AppError } from "../../../src/core/errors";
import { groupBy } from "../../../src/core/group-by";
import { yieldIfDue } from "../../sites/css/yielder";
import type { Site } from "../../sites/site";
import type { Edit } from "./diff/edit";
import { ConflictError } from "./diff/rebase-edits";
import { diffSites, SiteMerger } from "./diff/site-diff";
import { collectSymbols } from "./grouping/dependencies";
import { groupEdits } from "./grouping/group-edits";
import { describeEdits } from "./naming/describe-edits";
import { type ChangeSet, createChangeId, type EditedChange } from "./split-changes";
import { StyleIndex } from "./style-index";

export type Outcome = Pick<OfferedChange, "status" | "conflict" | "conflictingParts">;

/** Adds changes of one card to `target`, which is any other version of the site. */
export class ChangeAdder {
  readonly #merger: SiteMerger;
  #targetStyles?: Promise<StyleIndex>;
  #smallestGroups?: Promise<Edit[][]>;

  constructor(
    private readonly changeSet: ChangeSet,
    private readonly target: Site,
  ) {
    this.#merger = new SiteMerger(changeSet.context.diff, target);
  }

  async getOutcome(change: EditedChange): Promise<Outcome> {
    const outcome = await this.#tryEdits(change.edits);
    if (outcome.status !== "conflict") return outcome;
    const parts = await this.#listParts(change);
    const conflicts = await this.#findConflicts(parts);
    const otherEdits = parts.filter((part) => !conflicts.has(part)).flat();
    const { status } = otherEdits.length > 0 ? await this.#tryEdits(otherEdits) : outcome;
    if (status === "conflict") return outcome;
    const conflictingParts = Array.from(conflicts, ([part, conflict]) => ({ ...this.#describePart(part), conflict }));
    return { ...outcome, status: status === "available" ? "partial" : "conflict", conflictingParts };
  }

  /**
   * Adds `changes` without the parts in `omittedPartIds`, whose summaries it returns. Throws a `conflict` error that
   * names each change that cannot be added.
   */
  async addChanges(
    changes: readonly EditedChange[],
    omittedPartIds: readonly string[] = [],
  ): Promise<{ site: Site; omittedSummaries: string[] }> {
    const conflicts: { changeId: string; message: string }[] = [];
    const groups: Edit[][] = [];
    const omittedSummaries: string[] = [];
    const unknownIds = new Set(omittedPartIds);
    for (const entry of changes) {
      const parts = omittedPartIds.length > 0 ? await this.#listParts(entry) : [];
      const omittedParts = parts.filter((part) => unknownIds.delete(createChangeId(part, this.changeSet.context)));
      const omittedEdits = new Set(omittedParts.flat());
      const edits = entry.edits.filter((edit) => !omittedEdits.has(edit));
      const { conflict } = await this.#tryEdits(edits);
      const { id: changeId, summary } = entry.change;
      if (conflict) conflicts.push({ changeId, message: `“${summary}” cannot be added, because ${conflict}.` });
      groups.push(edits);
      omittedSummaries.push(...omittedParts.map((part) => this.#describePart(part).summary));
    }
    if (unknownIds.size > 0)
      throw new AppError("invalid", `Invalid "without": the change has no part "${[...unknownIds][0]}".`);
    if (conflicts.length > 0)
      throw new AppError("conflict", conflicts.map(({ message }) => message).join("\n"), { conflicts });
    return { site: await this.target.withFiles(await this.#merger.merge(groups)), omittedSummaries };
  }

  async #tryEdits(edits: readonly Edit[]): Promise<Outcome> {
    try {
      const files = await this.#merger.merge([edits]);
      if (Object.keys(files).length === 0) return { status: "present" };
      await this.#assertHasDefinitions(edits);
      return { status: "available" };
    } catch (error) {
      if (!(error instanceof ConflictError)) throw error;
      return { status: "conflict", conflict: error.message };
    }
  }

  /** Returns the groups of a change's edits that do not depend on each other, such as one for each selector. */
  async #listParts({ edits }: EditedChange): Promise<Edit[][]> {
    this.#smallestGroups ??= groupEdits(this.changeSet.context, { joinsRepeats: false });
    const ownEdits = new Set(edits);
    return (await this.#smallestGroups)
      .map((group) => group.filter((edit) => ownEdits.has(edit)))
      .filter((part) => part.length > 0);
  }

  #describePart(part: readonly Edit[]): { id: string; summary: string } {
    const { context } = this.changeSet;
    return { id: createChangeId(part, context), summary: describeEdits(part, context) };
  }

  /** Returns the reason for each of `parts` that conflicts. It bisects, because each attempt writes the whole file. */
  async #findConflicts(parts: readonly Edit[][]): Promise<Map<Edit[], string>> {
    await yieldIfDue();
    const { conflict } = await this.#tryEdits(parts.flat());
    if (!conflict) return new Map();
    if (parts.length === 1) return new Map([[parts[0] as Edit[], conflict]]);
    const middle = parts.length >> 1;
    return new Map([
      ...(await this.#findConflicts(parts.slice(0, middle))),
      ...(await this.#findConflicts(parts.slice(middle))),
    ]);
  }

  /** A change can use a variable, a class or a file that an earlier card of its branch added, which the target lacks. */
  async #assertHasDefinitions(edits: readonly Edit[]): Promise<void> {
    const { diff, pagePath, styles } = this.changeSet.context;
    this.#targetStyles ??= StyleIndex.create(this.target, pagePath, diff.files.keys());
    const targetSymbols = (await this.#targetStyles).symbols;
    for (const edit of edits) {
      const earlierSymbols = await collectSymbols(edit, "before", diff.before);
      for (const symbol of (await collectSymbols(edit, "after", diff.after)).used) {
        const isMissing = styles.before.symbols.defined.has(symbol) && !targetSymbols.defined.has(symbol);
        if (isMissing && !earlierSymbols.used.has(symbol) && !symbol.startsWith("id "))
          throw new ConflictError(`it needs the ${symbol}, which this card does not have`);
      }
    }
  }
}

/** Returns `target` with all that differs between `before` and `after`. Throws a `conflict` error. */
export async function mergeVersions(
  before: Site,
  after: Site,
  target: Site,
  describeConflict: (reason: string) => string,
): Promise<Site> {
  const diff = await diffSites(before, after);
  const edits = [...diff.files.values()].flatMap((file) => file.edits);
  const groups = groupBy(edits, (edit) => edit.links[0] ?? edit);
  try {
    return await target.withFiles(await new SiteMerger(diff, target).merge([...groups.values()]));
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
    throw new AppError("conflict", describeConflict(error.message));
  }
}
