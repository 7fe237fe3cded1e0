import { hash } from "node:crypto";
import type { ContentApproval } from "../../../src/core/agents/agent-edit";
import { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import type { CallRecord } from "../../../src/core/iteration/record";
import type { Settings } from "../../../src/core/iteration/settings";
import type { TaskContext } from "../../jobs/types";
import { callModel, withoutStreaming } from "../call-model";
import { CHECK_SYSTEM_PROMPT } from "../prompts/system-prompts";
import { appendContextBlocks, describeRequest, hasRequest, joinParagraphs } from "../prompts/user-prompts";
import { stripReasoning } from "../reply/parse-reply";
import { splitWords } from "../reply/words";
import type { ContentChange } from "./changes";
import { buildInventory } from "./inventory";

/** Changes beyond this count are combined into one entry in the check prompt. */
const MAX_CHECKED_CHANGES = 150;
const APPROVAL_LINE = /^[ \t*-]*ASKED\b([\d \t,–-]+)[:*]+(.*)/gim;

const REMOVE_COMMAND = /^(?:please )?(?:remove|delete|drop) (.+?)(?: please)?$/;
const REPLACE_COMMAND = /^(?:please )?(?:change|set|update) (.+) to (.+?)(?: please)?$/;
const FILLER_WORDS = new Set(["the", "this", "that", "whole", "entire", "from"]);

/**
 * Determines which content changes the designer requested. The code reply is not used, because a model that removes
 * content may also report the removal as requested. One instance caches the verdicts for all attempts of a step.
 */
export class ChangeApprover {
  readonly #verdicts = new Map<string, boolean>();

  constructor(
    private readonly settings: Settings,
    private readonly task: TaskContext,
    private readonly onCall: (call: CallRecord) => void,
    private readonly approvals?: readonly ContentApproval[],
  ) {}

  async findUnrequested(changes: readonly ContentChange[]): Promise<ContentChange[]> {
    const commandedChanges = await findCommandedChanges(changes, this.settings);
    const remainingChanges = changes.filter((change) => !commandedChanges.has(change));
    if (this.approvals) {
      const approvedIds = this.approvals.flatMap(({ ids, quote }) =>
        isQuotedFrom(quote, listDesignerTexts(this.settings)) ? ids : [],
      );
      return remainingChanges.filter((change) => !approvedIds.includes(getChangeId(change)));
    }
    const uncheckedChanges = remainingChanges.filter(({ description }) => !this.#verdicts.has(description));
    if (uncheckedChanges.length > 0 && listDesignerTexts(this.settings).length > 0)
      await this.#checkChanges(uncheckedChanges);
    return remainingChanges.filter(({ description }) => !this.#verdicts.get(description));
  }

  async #checkChanges(changes: readonly ContentChange[]): Promise<void> {
    const parts = [{ text: buildCheckPrompt(changes, this.settings) }];
    const request = { model: this.settings.code_model, system: CHECK_SYSTEM_PROMPT, parts };
    const { reply, call } = await callModel("check", request, withoutStreaming(this.task));
    this.onCall(call);
    const ranges = parseApprovedRanges(stripReasoning(reply.text) ?? "", listDesignerTexts(this.settings));
    for (const [index, { description }] of changes.entries()) {
      const changeNumber = Math.min(index, MAX_CHECKED_CHANGES) + 1;
      this.#verdicts.set(
        description,
        ranges.some(([first, last]) => first <= changeNumber && changeNumber <= last),
      );
    }
  }
}

/** An agent learns the id from a rejection, so it has seen each change that it approves. */
export function getChangeId({ description }: ContentChange): string {
  return hash("sha256", description).slice(0, 6);
}

function listDesignerTexts({ request, comments, overall_goal, code_instructions, context }: Settings): string[] {
  const texts = [
    request,
    ...comments.map(({ text }) => text),
    overall_goal,
    code_instructions,
    ...context.map(({ content }) => content),
  ];
  return texts.filter((text) => text.trim() !== "");
}

function buildCheckPrompt(changes: readonly ContentChange[], settings: Settings): string {
  const { overall_goal, code_instructions, images } = settings;
  const lines = changes
    .slice(0, MAX_CHECKED_CHANGES)
    .map(({ description, context }, index) => `${index + 1}. ${description} ${context}`.trim());
  const omittedCount = changes.length - lines.length;
  if (omittedCount > 0)
    lines.push(`${lines.length + 1}. Removed or changed ${omittedCount} further items, in the rest of the page.`);
  const imageNames = images.filter(({ use }) => use === "place").map(({ name }) => `“${name ?? "image"}”`);
  const tokens = new AssetSubstitution();
  const instructions = joinParagraphs(
    overall_goal && `<goal>\n${overall_goal}\n</goal>`,
    code_instructions && `<standing_instructions>\n${code_instructions}\n</standing_instructions>`,
    hasRequest(settings) && `<request>\n${describeRequest(settings)}\n</request>`,
    imageNames.length > 0 &&
      `The designer attached these images, to be embedded in the page: ${imageNames.join(", ")}.`,
  );
  return joinParagraphs(
    appendContextBlocks(tokens.substituteAssets(instructions), settings, tokens),
    `<changes>\n${lines.join("\n")}\n</changes>`,
  );
}

/**
 * Parses the approved ranges of change numbers in `reply`. A line is ignored unless its quotation occurs in
 * `designerTexts`.
 */
function parseApprovedRanges(reply: string, designerTexts: readonly string[]): [number, number][] {
  return [...reply.matchAll(APPROVAL_LINE)].flatMap(([, numbers = "", quotation = ""]) => {
    if (!isQuotedFrom(quotation, designerTexts)) return [];
    return Array.from(numbers.matchAll(/(\d+)(?: ?[-–] ?(\d+))?/g), ([, first, last]): [number, number] => [
      Number(first),
      Number(last ?? first),
    ]);
  });
}

function isQuotedFrom(quotation: string, texts: readonly string[]): boolean {
  const normalizeText = (text: string): string => ` ${splitWords(text).join(" ")} `;
  const fragments = quotation
    .split(/…|\.{3}/)
    .map(normalizeText)
    .filter((fragment) => fragment.trim() !== "");
  // A comment may consist of a symbol alone, such as a cross.
  if (fragments.length === 0)
    return texts.some((text) => splitWords(text).length === 0 && quotation.includes(text.trim()));
  const source = normalizeText(texts.join("\n"));
  return fragments.every((fragment) => source.includes(fragment));
}

/**
 * Returns the changes that need no model check because `request` or a comment is a single command, such as "Remove the
 * prices section". Every word of the command's object must be in `change.name`, so "Remove the shadow from the form"
 * does not approve removing the form.
 */
async function findCommandedChanges(
  changes: readonly ContentChange[],
  { request, comments }: Settings,
): Promise<Set<ContentChange>> {
  const commandedChanges = new Set<ContentChange>();
  for (const { text, element } of [{ text: request, element: "" }, ...comments]) {
    const command = splitWords(text).join(" ");
    const [, commandObject, newText] = REMOVE_COMMAND.exec(command) ?? REPLACE_COMMAND.exec(command) ?? [];
    if (commandObject === undefined) continue;
    const objectWords = commandObject.split(" ").filter((word) => !FILLER_WORDS.has(word));
    const keys = element ? await listKeys(element) : undefined;
    const [match, secondMatch] = changes.filter((change) => {
      const nameWords = splitWords(change.name);
      const isNamed =
        objectWords.every((word) => nameWords.includes(word)) && (keys?.has(change.key) ?? objectWords.length > 0);
      if (newText === undefined) return isNamed && change.newText === undefined;
      return (
        isNamed &&
        change.newText !== undefined &&
        text.includes(change.newText) &&
        splitWords(change.newText).join(" ") === newText
      );
    });
    if (match && !secondMatch) commandedChanges.add(match);
  }
  return commandedChanges;
}

/** Returns the `ContentChange.key` values of the content in `markup`, the truncated HTML of a commented element. */
async function listKeys(markup: string): Promise<Set<string>> {
  const { sections } = await buildInventory(markup);
  const isSection = /^<(section|article|aside|nav|header|footer|form)\b/i.test(markup);
  // A comment on a heading or a paragraph does not apply to the enclosing section.
  const keys = sections.flatMap(({ heading, items }) => [isSection ? heading : "", ...items.map(({ value }) => value)]);
  return new Set(keys.filter(Boolean));
}
