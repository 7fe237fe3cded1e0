import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { Artifacts } from "../../../src/core/iteration/record";
import { createExcerpt } from "../../models/text-format";
import { countOpenBlocks } from "../../sites/css/parse-rules";
import { applyEdits, isFileCreation, matchLineEndings } from "./edits";
import { findElisionComment } from "./elision-comment";
import { findStrayMarker } from "./markers";
import type { PageReply } from "./parse-reply";
import { ReplyRejectedError } from "./rejection";
import { includeOmissions, type ShownText, showWholeText } from "./shown-text";

export interface ValidatedReply {
  /** The new pieces of each text that the reply changes or creates, with their asset tokens not yet expanded. */
  editedTexts: Map<ShownText, string[]>;
  change: Artifacts["change"];
}

/**
 * Applies `reply` to `page`, which is empty if no page exists yet, and to `otherTexts`. Throws `ReplyRejectedError` if
 * the reply is invalid.
 */
export function validateReply(
  reply: PageReply,
  page: ShownText,
  otherTexts: readonly ShownText[],
  tokens: AssetSubstitution,
): ValidatedReply {
  const before = page.pieces.join("");
  if ("document" in reply) {
    const document = matchLineEndings(before, reply.document);
    if (document === before.trim()) return { editedTexts: new Map(), change: { kind: "none", edits: 0 } };
    const pieces = [document + before.slice(before.trimEnd().length)];
    assertValidText(page, pieces, tokens);
    const marker = findStrayMarker(before, document);
    if (marker)
      throw new ReplyRejectedError(
        `The document has a stray “${createExcerpt(marker)}”, which would show on the page.`,
      );
    return { editedTexts: new Map([[page, pieces]]), change: { kind: before ? "rewritten" : "created", edits: 0 } };
  }

  if (!before) throw new ReplyRejectedError("There is no page to edit yet. Write the whole document.");
  const hasGlobalEdit = reply.edits.some(({ isGlobal }) => isGlobal);
  const targets = otherTexts.map((text) => (hasGlobalEdit ? includeOmissions(text, tokens) : text));
  const editedTexts = applyEdits([page, ...targets], reply.edits);
  for (const { path = "", replace } of reply.edits.filter(isFileCreation))
    editedTexts.set(showWholeText(path, ""), [`${replace.trimEnd()}\n`]);
  for (const [text, pieces] of editedTexts) {
    if (pieces.every((piece, index) => piece === text.pieces[index])) editedTexts.delete(text);
    else assertValidText(text, pieces, tokens);
  }
  if (editedTexts.size === 0) return { editedTexts, change: { kind: "none", edits: 0 } };
  const truncatedIndex = reply.edits.findIndex(
    ({ path = page.path, search, replace }) => !/\.m?js$/i.test(path) && endsInTag(replace) && !endsInTag(search),
  );
  if (truncatedIndex >= 0)
    throw new ReplyRejectedError(`Edit ${truncatedIndex + 1} is cut off: its replacement ends in the middle of a tag.`);
  const editCount = reply.edits.filter(({ search, replace }) => search !== replace).length;
  return { editedTexts, change: { kind: "edits", edits: editCount } };
}

/** Joins `pieces` as markup, in which CSS is a `<style>` element. */
export function toMarkup({ language }: ShownText, pieces: readonly string[]): string {
  return language === "css" ? `<style>\n${pieces.join("\n")}\n</style>` : pieces.join("\n");
}

function endsInTag(text: string): boolean {
  return /(?:^|[\s>])<\/?[a-z][^<>]*$/i.test(text);
}

function assertValidText(text: ShownText, pieces: readonly string[], tokens: AssetSubstitution): void {
  const after = toMarkup(text, pieces);
  const [unknownToken] = tokens.findUnknownTokens(after);
  if (unknownToken)
    throw new ReplyRejectedError(`The page uses ${unknownToken}, which stands for nothing. Use only the tokens given.`);
  const elisionComment = findElisionComment(toMarkup(text, text.pieces), after);
  if (elisionComment)
    throw new ReplyRejectedError(
      `“${createExcerpt(elisionComment)}” stands in for content that was dropped. Write that content out or, if it was meant to go, leave no comment in its place.`,
    );
  if (text.language === "css") assertBalancedBlocks(text, pieces);
}

/** An unbalanced brace would disable the rules after it, including those that the model was not shown. */
function assertBalancedBlocks(text: ShownText, pieces: readonly string[]): void {
  const [oldCount, newCount] = [text.pieces, pieces].map((parts) => countOpenBlocks(parts.join("\n")));
  if (newCount !== 0 && newCount !== oldCount)
    throw new ReplyRejectedError(`The edits to the CSS in ${text.path} leave a brace or a comment unpaired.`);
}
