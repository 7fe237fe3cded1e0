import { formatBytes } from "../../../src/core/format";
import type { AssetSubstitution } from "../../../src/core/iteration/asset-substitution";
import { type Capture, PHONE } from "../../../src/core/iteration/capture";
import { describeFinding } from "../../../src/core/iteration/describe-finding";
import { fillPlaceholders } from "../../../src/core/iteration/placeholders";
import type { Settings } from "../../../src/core/iteration/settings";
import { appendContext } from "../../../src/core/workflow/context";
import { FIXES_TAG } from "../../audit/fix/fixes-tag";
import { createExcerpt } from "../../models/text-format";
import { describeFonts } from "./attachments";

interface PromptInput {
  /** The page's HTML, with its assets replaced by tokens. */
  page: string;
  capture: Capture | null;
  /** The lines of `{findings}`. */
  findingLines: readonly string[];
  critique: string;
  tokens: AssetSubstitution;
  /** The tokens whose content the prompt shows elsewhere. */
  shownTokens?: readonly (string | undefined)[];
}

/** Without this instruction, a model edits a rule that a fix block overrides, and the edit has no visible effect. */
const FIX_OVERRIDE_INSTRUCTION = `The ${FIXES_TAG} blocks are automatic repairs, and override the page's own rules. Where you restyle something that they name, delete their rule for it.`;

/** A problem is fixed only when all of its elements are, so the request names more of them than a list of findings. */
const MAX_FIX_SELECTORS = 40;
const FIX_INSTRUCTION =
  "Fix each of these measured problems at its cause, throughout its range of widths and in its state. Other widths and states must look as they do now. Do not hide, crop or remove content to make a problem go away. The page is measured again afterwards.";

export function hasRequest({ request, comments, fix_findings = [] }: Settings): boolean {
  return request.trim() !== "" || comments.length > 0 || fix_findings.length > 0;
}

export function describeRequest({ request, comments, fix_findings = [] }: Settings): string {
  const commentTexts = comments.map(({ text, selector, element, width, viewportWidth, isDark }, index) =>
    [
      `Comment ${index + 1}, pinned on one element. It is about that element, and not about others like it, unless it says so.`,
      width === "phone" &&
        `It was pinned at phone width (${viewportWidth ?? PHONE.width} px). A change of size or layout is meant for phones, and the desktop stays as it is, unless it says otherwise.`,
      width === "desktop" &&
        viewportWidth &&
        `It was pinned in a window ${viewportWidth} px wide. If it is about a fault of the layout, correct that at the widths that have it, and leave the others as they are.`,
      isDark &&
        "It was pinned in dark mode (prefers-color-scheme: dark). A change of color is meant for dark mode, unless it says otherwise.",
      `Selector in the rendered page: ${selector}`,
      // `element` is truncated, so remove data URIs: a partial URI would get a token that is not in the page.
      element && `Its markup begins: ${element.replace(/(data:[^,"']{0,60},)[^"')]{40,}/g, "$1…")}`,
      `The designer says: ${text}`,
    ]
      .filter(Boolean)
      .join("\n"),
  );
  const problemTexts = fix_findings.map(
    (finding, index) => `Problem ${index + 1}: ${describeFinding(finding, MAX_FIX_SELECTORS)}`,
  );
  return joinParagraphs(request, ...commentTexts, problemTexts.length > 0 && FIX_INSTRUCTION, ...problemTexts);
}

export function buildVisionPrompt(settings: Settings, input: PromptInput): string {
  return appendContextBlocks(fillTemplate(settings.vision_template, settings, input), settings, input.tokens);
}

export function buildCodePrompt(settings: Settings, input: PromptInput): string {
  const { code_template, fonts = [], lost_attempts = [] } = settings;
  const needsRequestPlaceholder = hasRequest(settings) && !code_template.includes("{request}");
  const prompt = joinParagraphs(
    fillTemplate(
      needsRequestPlaceholder ? `${code_template}\n\nThe designer's request:\n{request}` : code_template,
      settings,
      input,
    ),
    describeMinifiedBlocks(input),
    describeFonts(fonts),
    input.page.includes(FIXES_TAG) && FIX_OVERRIDE_INSTRUCTION,
    lost_attempts.length > 0 &&
      `These were tried on this page already, and were no better than it. Take another approach.\n${formatBulletList(lost_attempts)}`,
  );
  return appendContextBlocks(prompt, settings, input.tokens);
}

export function appendContextBlocks(prompt: string, { context }: Settings, tokens: AssetSubstitution): string {
  return appendContext(
    prompt,
    context.map(({ name, content }) => ({ name, content: tokens.substituteAssets(content) })),
  );
}

export function joinParagraphs(...texts: (string | false)[]): string {
  return texts.filter((text) => text !== false && text.trim() !== "").join("\n\n");
}

function formatBulletList(lines: readonly string[]): string {
  return lines.map((line) => `- ${line}`).join("\n");
}

function fillTemplate(template: string, settings: Settings, input: PromptInput): string {
  const { page, capture, findingLines, critique, tokens } = input;
  return fillPlaceholders(tokens.substituteAssets(template), {
    html_input: page,
    vision_output: critique,
    overall_goal: tokens.substituteAssets(settings.overall_goal),
    code_instructions: tokens.substituteAssets(settings.code_instructions),
    vision_instructions: tokens.substituteAssets(settings.vision_instructions),
    request: tokens.substituteAssets(describeRequest(settings)),
    console_logs: tokens.substituteAssets(capture?.console_logs.join("\n") ?? ""),
    findings: tokens.substituteAssets(formatBulletList(findingLines)),
  });
}

/** Quotes the start of each minified block, which usually names the library and so identifies the available classes. */
function describeMinifiedBlocks({ page, tokens, shownTokens = [] }: PromptInput): string {
  const blocks = tokens
    .findAssetsIn(page)
    .filter(
      ({ token, content }) => !content.startsWith("data:") && content.length > 4_000 && !shownTokens.includes(token),
    );
  if (blocks.length === 0) return "";
  const lines = blocks
    .slice(0, 10)
    .map(
      ({ token, content }) => `${token} is ${formatBytes(content.length)} that begins: ${createExcerpt(content, 100)}`,
    );
  return `Minified code cannot be edited. To change what it does, add rules after it.\n${formatBulletList(lines)}`;
}
