import type { CallRecord } from "../../../src/core/iteration/record";
import { ResumableError } from "../../jobs/journal";
import type { TaskContext } from "../../jobs/types";
import { createExcerpt } from "../../models/text-format";
import type { Part, TextReply } from "../../models/types";
import { callModel } from "../call-model";
import { stripReasoning } from "../reply/parse-reply";

const MAX_ATTEMPTS = 2;

/** The conditions that a reply of the vision model must meet before it is stored or used. */
export interface VisionReplyFormat {
  purpose: CallRecord["purpose"];
  /** A noun for error messages, such as "critique". */
  name: string;
  isValid(text: string): boolean;
  /** Repeats the expected format to the model after a rejected reply. */
  reminder: string;
}

type ReplyCheck = { text: string } | { rejection: string };

/**
 * Requests a reply in `format`, and repeats the request once if the reply is rejected. `text` is the accepted reply
 * without reasoning. If no attempt is accepted, throws a `bad-reply` error with the calls in its `details`.
 * `keyParts` replaces `request.parts` in the journal's key.
 */
export async function requestVisionReply(
  format: VisionReplyFormat,
  request: { model: string; system: string; parts: Part[] },
  task: TaskContext,
  keyParts = request.parts,
): Promise<{ text: string; call: CallRecord; rejectedCalls: CallRecord[] }> {
  const rejectedCalls: CallRecord[] = [];
  let retryParts: Part[] = [];
  while (rejectedCalls.length < MAX_ATTEMPTS) {
    const parts = [...request.parts, ...retryParts];
    const journalKey = { ...request, parts: [...keyParts, ...retryParts] };
    const { reply, call } = await callModel(format.purpose, { ...request, parts }, task, { journalKey });
    const check = checkReply(reply, format);
    if ("text" in check) return { text: check.text, call, rejectedCalls };
    rejectedCalls.push({ ...call, rejected: check.rejection });
    retryParts = [{ text: `\n\nAn earlier attempt was rejected. ${check.rejection} ${format.reminder}` }];
  }
  const message = `${request.model} gave no usable ${format.name} in ${MAX_ATTEMPTS} attempts. ${rejectedCalls.at(-1)?.rejected} Try again, or choose another vision model.`;
  // Only the rejected replies leave the journal, so the task's other calls are not paid for again.
  task.discardReplies(rejectedCalls.map(({ reply }) => reply));
  throw new ResumableError("bad-reply", message, { calls: rejectedCalls });
}

function checkReply(reply: TextReply, { name, isValid }: VisionReplyFormat): ReplyCheck {
  const text = reply.finish === "stop" ? stripReasoning(reply.text)?.trim() : undefined;
  if (text === undefined) return { rejection: "The reply was cut off." };
  if (text === "") return { rejection: "The reply was empty." };
  return isValid(text) ? { text } : { rejection: `The reply was not a ${name}: “${createExcerpt(text, 120)}”` };
}
