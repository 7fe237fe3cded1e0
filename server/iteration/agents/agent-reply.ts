import type { AgentEdit } from "../../../src/core/agents/agent-edit";
import { AppError } from "../../../src/core/errors";
import { isTextPath } from "../../../src/core/site-paths";
import type { Site } from "../../sites/site";
import { type PageReply, parseReply } from "../reply/parse-reply";
import { ReplyRejectedError } from "../reply/rejection";
import { OMISSION_MARKER } from "../reply/shown-text";
import { findAddedPrivateHost } from "./private-urls";

/** Converts an agent's edit to what `parseReply` returns for a model. */
export function toPageReply({ edits, html, summary }: AgentEdit): PageReply {
  if ((edits === undefined) === (html === undefined))
    throw new AppError("invalid", 'An edit needs either "edits" or "html", and not both.');
  if (!edits) {
    const reply = parseReply(html ?? "");
    if ("document" in reply) return { document: reply.document, summary };
    throw new ReplyRejectedError('"html" must be a whole document, from <!doctype html> to </html>.');
  }
  const markerIndex = edits.findIndex(({ search, replace }) => (search + replace).includes(OMISSION_MARKER));
  if (markerIndex >= 0)
    throw new ReplyRejectedError(
      `Edit ${markerIndex + 1} has ${OMISSION_MARKER}, which marks omitted rules and is not part of any file. Write one edit for each side of it.`,
    );
  const toLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");
  return {
    summary,
    edits: edits.map(({ file, search, replace, all }) => ({
      path: file,
      search: toLineFeeds(search),
      replace: toLineFeeds(replace),
      isGlobal: all || undefined,
    })),
  };
}

export async function assertNoPrivateUrlAdded(before: Site, after: Site): Promise<void> {
  for (const path of after.listChangedPaths(before).filter(isTextPath)) {
    const oldText = before.files.has(path) ? await before.readText(path) : "";
    const host = findAddedPrivateHost(oldText, await after.readText(path));
    if (host)
      throw new ReplyRejectedError(
        `The edit adds a URL on ${host} to ${path}, which is on this computer or its network. Use a file of the site, or a public address.`,
      );
  }
}
