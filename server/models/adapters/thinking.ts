const OPEN_TAG = "<think>";
const CLOSE_TAG = "</think>";

/** Returns a stream filter that removes a leading `<think>…</think>` block, even if its tags span several chunks. */
export function createThinkingFilter(): (chunk: string, isLastChunk: boolean) => string {
  let state: "undecided" | "thinking" | "after-thinking" | "answering" = "undecided";
  let buffer = "";
  return (chunk, isLastChunk) => {
    buffer += chunk;
    if (state === "undecided") {
      const trimmedBuffer = buffer.trimStart();
      if (trimmedBuffer.startsWith(OPEN_TAG)) state = "thinking";
      else if (isLastChunk || !OPEN_TAG.startsWith(trimmedBuffer)) state = "answering";
    }
    if (state === "thinking") {
      const closeIndex = buffer.indexOf(CLOSE_TAG);
      buffer = closeIndex < 0 ? buffer.slice(-CLOSE_TAG.length) : buffer.slice(closeIndex + CLOSE_TAG.length);
      if (closeIndex >= 0) state = "after-thinking";
    }
    if (state === "after-thinking") {
      buffer = buffer.trimStart();
      if (buffer) state = "answering";
    }
    if (state !== "answering") return "";
    const answer = buffer;
    buffer = "";
    return answer;
  };
}
