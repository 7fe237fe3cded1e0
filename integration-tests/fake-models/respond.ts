import { setTimeout as sleep } from "node:timers/promises";
import { ERROR_RESPONSES, FAILURE_MODES, getErrorResponse } from "./failures";
import { createSampleImage, createSampleText } from "./samples";

const TICK_MS = 20;

export async function sendReply(protocol, call, scriptedReply, response) {
  const reply =
    typeof scriptedReply === "string"
      ? { text: scriptedReply }
      : Buffer.isBuffer(scriptedReply)
        ? { image: scriptedReply }
        : (scriptedReply ?? {});
  if (reply.raw) return sendRaw(response, reply.raw);
  const { fail, delayMs = 0, retryAfterMs = 1 } = reply;
  if (fail && !ERROR_RESPONSES[fail] && !FAILURE_MODES[fail])
    throw new Error(`Unknown "fail" value "${fail}": expected a key of ERROR_RESPONSES or FAILURE_MODES.`);
  const isImageCall = call.kind === "generate" || call.kind === "edit";
  // Generate the image during `delayMs`, so that a benchmark measures only the delay.
  const [image] = await Promise.all([
    isImageCall && !fail && (reply.image ?? createSampleImage(call)),
    delayMs > 0 && sleep(delayMs),
  ]);

  const isModerated = isImageCall && (fail === "refusal" || fail === "blocked") && call.provider !== "gemini";
  if (ERROR_RESPONSES[fail] || isModerated) {
    const error = { ...getErrorResponse(isModerated ? "moderation" : fail, call.provider), retryAfterMs };
    const headers = call.provider === "gemini" ? {} : { "Retry-After": String(retryAfterMs / 1000) };
    return sendJson(response, error.status, protocol.buildErrorBody(error), headers);
  }
  if (fail === "hang") return;
  if (fail === "cut-at-once") return response.destroy();
  if (fail === "error-in-200")
    return sendJson(response, 200, protocol.buildErrorBody(getErrorResponse("quota", call.provider)));
  if (fail === "empty") return sendJson(response, 200, protocol.emptyBody);
  if (fail === "redirect") return response.writeHead(307, { Location: "/elsewhere" }).end();
  if (fail?.startsWith("html")) {
    const headers = { "Content-Type": "text/html", "Retry-After": "0" };
    return response.writeHead(Number(fail.slice(-3)), headers).end("<html><body>Gateway</body></html>");
  }

  const inputTokens = Math.ceil((call.system.length + call.text.length) / 4) + call.images.length * 1000;
  if (!isImageCall) return streamReply(protocol, call, reply, inputTokens, response);
  if (fail === "cut-midway") {
    return response.writeHead(200, { "Content-Type": "application/json" }).write('{"data":[', () => response.destroy());
  }
  call.reply = image;
  sendJson(
    response,
    200,
    await protocol.buildImageBody(image, reply.usage ?? { input: inputTokens, output: 1000 }, fail),
  );
}

function sendRaw(response, { status = 200, headers, body, stream, open }) {
  if (!stream) return sendJson(response, status, body, headers);
  response.writeHead(status, { "Content-Type": "text/event-stream" }).write(stream);
  if (!open) response.end();
}

async function streamReply(protocol, call, reply, inputTokens, response) {
  const { fail, thinking, prelude, charsPerSecond, finish = "stop" } = reply;
  const fullText = reply.text ?? ("json" in reply ? JSON.stringify(reply.json) : createSampleText(call));
  const text = fail === "refusal" ? "" : fail ? fullText.slice(0, Math.ceil(fullText.length / 2)) : fullText;
  const usage = reply.usage ?? { input: inputTokens, output: Math.ceil(text.length / 4) };
  const writeChunk = (chunk) => new Promise((resolve) => response.write(chunk, resolve));
  call.reply = text;

  response.writeHead(200, { "Content-Type": protocol.contentType ?? "text/event-stream" });
  await writeChunk(protocol.formatStreamStart(thinking, fail));
  for (let sentCount = 0; sentCount < (prelude?.count ?? 0); sentCount++) {
    await sleep(TICK_MS);
    if (response.destroyed) return;
    await writeChunk(protocol[prelude.chunk]);
  }
  const startTime = performance.now();
  const chunkLength = charsPerSecond ? Math.ceil((charsPerSecond * TICK_MS) / 1000) : Math.ceil(text.length / 3);
  // The `u` flag keeps a chunk from splitting a surrogate pair, which real providers never do.
  let sentLength = 0;
  for (const chunk of text.match(new RegExp(`.{1,${chunkLength || 1}}`, "gsu")) ?? []) {
    sentLength += chunk.length;
    if (charsPerSecond) await sleep(Math.max(0, startTime + (sentLength / charsPerSecond) * 1000 - performance.now()));
    if (response.destroyed) return;
    await writeChunk(protocol.formatDelta(chunk));
  }

  if (fail === "stall-midway") return;
  if (fail === "cut-midway") return response.destroy();
  if (fail === "close-midway") return response.end();
  if (fail !== "error-midway") return response.end(protocol.formatStreamEnd(fail ?? finish, usage, call));
  // Google's SDK detects a stream error only if it arrives in a separate read.
  await sleep(TICK_MS);
  response.end(protocol.formatStreamError(getErrorResponse("overloaded", call.provider)));
}

export function sendJson(response, status, body, headers = {}) {
  response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(JSON.stringify(body));
}

export function formatEvent(data, name = undefined) {
  return `${name ? `event: ${name}\n` : ""}data: ${JSON.stringify(data)}\n\n`;
}
