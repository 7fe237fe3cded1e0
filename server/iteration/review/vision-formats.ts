import { type Review, RUBRIC } from "../../../src/core/iteration/record";
import { parseReview } from "../reply/parse-review";
import { VERDICT_LINE } from "./request-check";
import type { VisionReplyFormat } from "./vision-request";

const NEGATION_SOURCE = String.raw`\b(?:I|we)\b[^.!?\n]{0,60}?\b(?:unable to|not able to|cannot|can not|can['’]t|could ?n['’o]t|do ?n['’o]t(?: have the (?:cap)?ability to)?) (?:\w+ly )?`;
/** "The images" alone is excluded: a critique may say that it cannot see the page's own images. */
const SENT_IMAGES_SOURCE = String.raw`(?:(?:the|any|a|your|these) )?(?:screenshots?|(?:attached|provided|uploaded) (?:image|picture)s?)|(?:images|pictures)\b(?! (?:in|on|of)\b)`;
/** Matches a statement that the model could not see the images, which makes the rest of its reply unreliable. */
const IMAGES_UNSEEN_PATTERN = new RegExp(
  String.raw`${NEGATION_SOURCE}(?:view|see|access|open|process|analy[sz]e|interpret)(?: or \w+)? (?:${SENT_IMAGES_SOURCE})|\bno screenshots? (?:was|were|is|are) `,
  "i",
);
/** This has more false positives than `IMAGES_UNSEEN_PATTERN`, so it is applied only to unstructured replies. */
const REFUSAL_PATTERN = new RegExp(
  String.raw`^\W*(?:(?:I['’]m |I am )?sorry|I apologi[sz]e|as an AI|(?:unfortunately,? )?${NEGATION_SOURCE})`,
  "i",
);
const DESIGN_TERM_PATTERN =
  /\b(?:head(?:line|ing|er)|hero|button|contrast|layout|spacing|margin|font|typography|colou?r|hierarchy|navigation|footer|px)(?=s?\b)/gi;
const MIN_STATEMENT_LENGTH = 20;
/** Descriptions are requested in English, with hex colors. */
const DESCRIPTION_PATTERN = /#[\da-f]{3,8}\b|\b(?:an?|the|of|on|in|with|and) \w/i;
/** The letter must be uppercase, so that "the winner is a calmer page" does not match as version A. */
export const WINNER_PATTERN = /\b(?:[Ww]inner|WINNER)\b[\s:=*"]*(?:is\s+)?(?:(?:[Vv]ersion|[Pp]age)\s+)?([AB])\b\W*/g;
const TIE_PATTERN = /\bwinner\b[\s:=*"]*(?:tie|draw|neither|none)\b/i;

function isRefusal(text: string): boolean {
  return REFUSAL_PATTERN.test(text) || IMAGES_UNSEEN_PATTERN.test(text);
}

/** A critique has scores with some text, or without scores either a list of changes or prose about design. */
export function isCritique({ critique, points, rubric }: Pick<Review, "critique" | "points" | "rubric">): boolean {
  if (rubric) {
    const prose = critique.replace(/^[ \t#*_]*scores?\b.*/gim, "").trim();
    return !IMAGES_UNSEEN_PATTERN.test(critique) && (points.length > 0 || prose.length >= MIN_STATEMENT_LENGTH);
  }
  const statementCount = points.filter((point) => point.length >= MIN_STATEMENT_LENGTH).length;
  const designTerms = new Set(critique.toLowerCase().match(DESIGN_TERM_PATTERN));
  return !isRefusal(critique) && (statementCount >= 2 || designTerms.size >= 2);
}

export const CRITIQUE_FORMAT: VisionReplyFormat = {
  purpose: "vision",
  name: "critique",
  // A verdict may well say that something cannot be seen in the screenshots.
  isValid: (text) => isCritique(parseReview(text.replace(VERDICT_LINE, ""))),
  reminder: `Review the page in the screenshots above: a numbered list of changes, and then the line "Scores: ${RUBRIC.map((name) => `${name} N`).join(", ")}".`,
};

export const COMPARISON_FORMAT: VisionReplyFormat = {
  purpose: "compare",
  name: "comparison",
  isValid: (text) => (text.search(WINNER_PATTERN) >= 0 || TIE_PATTERN.test(text)) && !IMAGES_UNSEEN_PATTERN.test(text),
  reminder: `Compare the two versions in the screenshots above, and end with the line "Winner: A" or "Winner: B".`,
};

export const DESCRIPTION_FORMAT: VisionReplyFormat = {
  purpose: "vision",
  name: "description",
  isValid: (text) => DESCRIPTION_PATTERN.test(text) && !isRefusal(text),
  reminder: "Describe the picture above in one paragraph of English, with its main colours as hex values.",
};
