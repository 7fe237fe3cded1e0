import { z } from "zod";
import { endpoints } from "../../../src/core/api/endpoints";
import { AppError } from "../../../src/core/errors";
import { formatBytes, formatCount } from "../../../src/core/format";
import { isPrivatePath, isTextPath } from "../../../src/core/site-paths";
import { createAgentTokens } from "../../iteration/agents/agent-tokens";
import { OMISSION_MARKER } from "../../iteration/reply/shown-text";
import { cardInput, loadCardTarget, pageInput } from "../card-target";
import { defineTool, formatList, offsetSchema, READ_ONLY, sliceText } from "../tool";

const CONTEXT_LINE_COUNT = 3;
/** Bounds the context on each side of a match in minified code, in characters. */
const MAX_CONTEXT_LENGTH = 400;

/** Returns the passages around each occurrence of `filter`, each under the number of its first line. */
export function formatExcerpts(text: string, filter: string): string {
  const ranges: { start: number; end: number }[] = [];
  for (const { index } of text.matchAll(new RegExp(filter.replace(/\W/g, "\\$&"), "gi"))) {
    const matchEnd = index + filter.length;
    const linesBefore = text.slice(Math.max(0, index - MAX_CONTEXT_LENGTH), index).split("\n");
    const linesAfter = text.slice(matchEnd, matchEnd + MAX_CONTEXT_LENGTH).split("\n");
    const start = index - linesBefore.slice(-CONTEXT_LINE_COUNT - 1).join("\n").length;
    const end = matchEnd + linesAfter.slice(0, CONTEXT_LINE_COUNT + 1).join("\n").length;
    const previous = ranges.at(-1);
    if (previous && start <= previous.end + 1) previous.end = end;
    else ranges.push({ start, end });
  }
  let [lineNumber, countedLength] = [1, 0];
  const excerpts = ranges.map(({ start, end }) => {
    lineNumber += text.slice(countedLength, start).split("\n").length - 1;
    countedLength = start;
    return `[From line ${lineNumber}]\n${text.slice(start, end)}`;
  });
  return excerpts.join("\n");
}

function selectLines(text: string, firstLine = 1, lineCount = Number.POSITIVE_INFINITY): string {
  const lines = text.split("\n");
  if (firstLine > lines.length)
    throw new AppError("invalid", `line is ${firstLine}, but the file has ${formatCount(lines.length, "line")}.`);
  return lines.slice(firstLine - 1, firstLine - 1 + lineCount).join("\n");
}

export const sourceTools = {
  list_files: defineTool({
    description: "Lists the files of a site with their sizes, text files first.",
    annotations: READ_ONLY,
    input: { ...cardInput, offset: offsetSchema },
    async run({ offset, ...input }, context) {
      const { assetId, title } = await loadCardTarget(context, input);
      const files = (await context.api.listFiles({ assetId })).filter(({ path }) => !isPrivatePath(path));
      const lines = files
        .toSorted((a, b) => Number(isTextPath(b.path)) - Number(isTextPath(a.path)))
        .map(({ path, bytes }) => `${path} (${formatBytes(bytes)})`);
      return sliceText(formatList(`${title} has ${formatCount(files.length, "file")}:`, lines), offset);
    },
  }),

  read_file: defineTool({
    description:
      "Returns a text file of a site as it is in a card, exactly as edit_page matches it. A token such as [[asset-123]] stands for embedded data: keep or move it as written. For a large stylesheet, prefer get_css_rules or `containing`.",
    annotations: READ_ONLY,
    input: {
      ...cardInput,
      path: endpoints.getSiteText.query.path.describe("A path from list_files. It defaults to the card's page."),
      containing: z.string().min(1).optional().describe("Returns only the lines around this text, ignoring case."),
      line: z.int().positive().optional().describe("The line to start at. The first is 1."),
      lineCount: z.int().positive().optional(),
      offset: offsetSchema,
    },
    async run({ containing, line, lineCount, offset, ...input }, context) {
      if (containing && (line ?? lineCount))
        throw new AppError("invalid", "Give either containing, or line and lineCount, and not both.");
      const { assetId, path } = await loadCardTarget(context, input);
      const source = await (await context.api.getSiteText({ assetId, path })).text();
      const text = createAgentTokens().substituteAssets(source).replaceAll("\r\n", "\n");
      const selection = containing ? formatExcerpts(text, containing) : selectLines(text, line, lineCount);
      return (
        sliceText(selection, offset) ||
        `[${path} ${containing ? `does not contain “${containing}”` : "has no text there"}.]`
      );
    },
  }),

  get_css_rules: defineTool({
    description: `Returns only the CSS rules that can apply to a page, from all of its stylesheets, with their @media blocks. ${OMISSION_MARKER} marks where other rules were left out: it is not in the file, so an edit can neither contain it nor reach across it.`,
    annotations: READ_ONLY,
    input: { ...pageInput, containing: endpoints.listPageRules.query.containing, offset: offsetSchema },
    async run({ containing, offset, ...input }, context) {
      const { assetId, path } = await loadCardTarget(context, input);
      const stylesheets = await context.api.listPageRules({ assetId, path, containing });
      const text = stylesheets.map(
        ({ path, css }) => `<stylesheet file=${JSON.stringify(path)}>\n${css}\n</stylesheet>`,
      );
      return sliceText(text.join("\n"), offset) || `No rule that applies to ${path} matches.`;
    },
  }),
};
