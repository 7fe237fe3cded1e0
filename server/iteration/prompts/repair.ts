import type { CallRecord } from "../../../src/core/iteration/record";
import type { ReplyFormat } from "./system-prompts";

const MAX_QUOTED_REPLY_LENGTH = 8_000;
const EDITS_INSTRUCTION =
  "Answer again, against the code as it was given: the summary and every edit, also those that were right.";
const DOCUMENT_INSTRUCTION =
  "Answer again with the summary and the whole document, not with edit blocks. If length was the trouble, write the code more tightly.";

export function buildRepairPrompt({ reply, rejected }: CallRecord, format: ReplyFormat): string {
  const halfLength = MAX_QUOTED_REPLY_LENGTH / 2;
  const quotedReply =
    reply.length > MAX_QUOTED_REPLY_LENGTH ? `${reply.slice(0, halfLength)}\n[…]\n${reply.slice(-halfLength)}` : reply;
  return `Your last reply was turned down, and nothing of it was applied.

<last_reply>
${quotedReply}
</last_reply>

<why>
${rejected}
</why>

${format === "document" ? DOCUMENT_INSTRUCTION : EDITS_INSTRUCTION} Speak of the page in the summary, not of this mistake.`;
}
