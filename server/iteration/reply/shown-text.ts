import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { Range } from "../../sites/css/parse-rules";

/** The line that replaces omitted text in a prompt. */
export const OMISSION_MARKER = "/*…*/";

/** A file or a `<style>` element as the code model sees it. An edit must match within one of its `pieces`. */
export interface ShownText {
  path: string;
  language: "html" | "css" | "other";
  /** Verbatim excerpts, with their assets replaced by tokens. */
  pieces: string[];
  /** `omissions[index]` is the source between `pieces[index]` and the next piece. */
  omissions: string[];
  /** Set for a file that is not in the prompt. Only an edit that names it can match in it. */
  requiresName?: boolean;
  /** Set by `includeOmissions`: the pieces at odd indexes were not shown. */
  hasUnshownPieces?: boolean;
  /** For a `<style>` element: the token that replaces its content in the page. */
  token?: string;
}

export function getLanguage(path: string): ShownText["language"] {
  return /\.x?html?$/i.test(path) ? "html" : /\.css$/i.test(path) ? "css" : "other";
}

export function showWholeText(path: string, text: string): ShownText {
  return { path, language: getLanguage(path), pieces: [text], omissions: [] };
}

/** Splits `source` into the text of `ranges`, which must be sorted, and the rest. Whitespace is never omitted. */
export function splitIntoPieces(
  source: string,
  ranges: readonly Range[],
  tokens: AssetSubstitution,
): Pick<ShownText, "pieces" | "omissions"> {
  const [pieces, omissions]: [string[], string[]] = [[], []];
  let [pieceStart, pieceEnd] = [0, 0];
  for (const { start, end } of [...ranges, { start: source.length, end: source.length }]) {
    if (source.slice(pieceEnd, start).trim() !== "") {
      pieces.push(source.slice(pieceStart, pieceEnd));
      pieceStart = start;
      while (source[pieceStart - 1] === " " || source[pieceStart - 1] === "\t") pieceStart--;
      omissions.push(source.slice(pieceEnd, pieceStart));
    }
    pieceEnd = Math.max(pieceEnd, end);
  }
  pieces.push(source.slice(pieceStart));
  return { pieces: pieces.map((piece) => tokens.substituteAssets(piece)), omissions };
}

/** Returns `text` with its omissions as pieces, for an edit that replaces every occurrence in the file. */
export function includeOmissions(text: ShownText, tokens: AssetSubstitution): ShownText {
  const pieces = text.pieces.flatMap((piece, index) => {
    const omission = text.omissions[index];
    return omission === undefined ? piece : [piece, tokens.substituteAssets(omission)];
  });
  return { ...text, pieces, omissions: pieces.slice(1).map(() => ""), hasUnshownPieces: true };
}

export function formatPieces(pieces: readonly string[]): string {
  return pieces.join(`\n${OMISSION_MARKER}\n`);
}
