import { applyPatch, structuredPatch } from "diff";
import { del, get } from "idb-keyval";
import type { DraftStep } from "../../../core/editing/draft";
import { AppError } from "../../../core/errors";
import { AssetSubstitution } from "../../../core/iteration/asset-substitution";
import { useDocument } from "../../../editor/document/document";
import { addDraftStep, type DraftState, type DraftTarget } from "../../../editor/drafts/edit-drafts";
import { createPatchStep, keepUntilSent } from "../../../editor/drafts/patch-steps";
import { queries, queryClient } from "../../../editor/queries/queries";

function fetchText(page: string, path: string): Promise<string> {
  return queryClient.fetchQuery(queries.siteText(page, path));
}

/** Applies the change from `baseText` to `text` to `latestText`. Throws a `conflict` error if they overlap. */
function mergeText(path: string, baseText: string, text: string, latestText: string): string {
  if (latestText === baseText) return text;
  const mergedText = applyPatch(latestText, structuredPatch(path, path, baseText, text, "", "", { context: 1 }));
  if (mergedText !== false) return mergedText;
  throw new AppError(
    "conflict",
    `The same lines of ${path} were changed elsewhere. Copy your text, and load the file again.`,
  );
}

/** One text file of a draft, in the form that the code editor shows: with a token for each embedded file. */
export class CodeFile {
  readonly #substitution = new AssetSubstitution();
  /** The file's text that the editor's text is derived from. */
  #baseText = "";

  constructor(
    private readonly target: DraftTarget,
    private readonly path: string,
  ) {}

  tokenizeText(text: string): string {
    return this.#substitution.substituteAssets(text);
  }

  /** Returns the text for the editor, whose next changes are relative to `text`. */
  loadText(text: string): string {
    this.#baseText = text;
    return this.tokenizeText(text);
  }

  /** Stores the editor's text in the draft. Changes that the file has had since it was loaded are kept. */
  async storeText(tokenizedText: string, gestureId: string): Promise<void> {
    const { path, target } = this;
    const [unknownToken] = this.#substitution.findUnknownTokens(tokenizedText);
    if (unknownToken)
      throw new AppError(
        "invalid",
        `${unknownToken} does not refer to an embedded file of ${path}. Undo the change to it, or remove it.`,
      );
    const text = this.#substitution.restoreAssets(tokenizedText);
    const { fonts } = useDocument.getState().workflow;
    let baseText: string | undefined;
    const createStep = async (_: DraftState, { page }: DraftState): Promise<DraftStep> => {
      baseText ??= this.#baseText;
      const mergedText = mergeText(path, baseText, text, await fetchText(page, path));
      const step = await createPatchStep(page, { files: { [path]: mergedText }, fonts });
      this.#baseText = text;
      return step;
    };
    try {
      const edit = { target, body: { files: { [path]: text }, fonts }, gestureId };
      await keepUntilSent(edit, addDraftStep(target, createStep, gestureId));
    } catch (error) {
      this.#baseText = baseText ?? this.#baseText;
      throw error;
    }
  }
}

/** Release 0.1.0 kept the unsaved text of a one-file page in the browser. This moves it into the draft. */
export async function importBrowserDraft(target: DraftTarget, path: string): Promise<void> {
  const key = `burnish-html-${target.basePage}`;
  const tokenizedText = await get<string>(key);
  if (tokenizedText === undefined) return;
  const file = new CodeFile(target, path);
  file.loadText(await fetchText(target.basePage, path));
  await file.storeText(tokenizedText, key);
  await del(key);
}
