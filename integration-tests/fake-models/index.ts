import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { anthropicProtocol } from "./anthropic";
import { createChatProtocol } from "./chat";
import { RequestRejectedError } from "./checks";
import { geminiProtocol } from "./gemini";
import { createOllamaProtocol } from "./ollama";
import { openaiProtocol } from "./openai";
import { sendJson, sendReply } from "./respond";

export { createJudgeReply, createPng } from "./samples";

export const PROVIDERS = ["openai", "gemini", "openrouter", "anthropic", "local"];

/** The slug that the fake serves for each role. `otherCode` is for tests that switch models. */
export const MODELS = {
  openai: {
    code: "openai:gpt-6.2-sol",
    otherCode: "openai:gpt-6.3-astra",
    vision: "openai:gpt-6.1-terra",
    image: "openai:gpt-image-2.6-flare",
  },
  gemini: {
    code: "gemini:gemini-4-hydrogen",
    otherCode: "gemini:gemini-4-neon",
    vision: "gemini:gemini-4-hydrogen",
    image: "gemini:gemini-nano-banana-2.1",
  },
  openrouter: {
    code: "openrouter:google/gemini-4-hydrogen",
    otherCode: "openrouter:openai/gpt-6.2-sol",
    vision: "openrouter:google/gemini-4-hydrogen",
    image: "openrouter:google/gemini-nano-banana-2.1",
  },
  anthropic: {
    code: "anthropic:claude-sonnet-5-6",
    otherCode: "anthropic:claude-opus-5-6",
    vision: "anthropic:claude-sonnet-5-6",
  },
  local: { code: "local:coder:14b", otherCode: "local:coder:32b", vision: "local:looker:8b" },
};

/** A Gemini image model with no known price. */
export const UNPRICED_MODEL = "gemini:gemini-nano-banana-3";

export const KEYS = {
  openai: "sk-fake-openai-0123456789",
  gemini: "AIzaFakeGemini0123456789",
  openrouter: "sk-or-fake-0123456789",
  anthropic: "sk-ant-fake-0123456789",
  router: "fake-router-0123456789",
};

const STATELESS_PROTOCOLS = {
  openai: openaiProtocol,
  gemini: geminiProtocol,
  openrouter: createChatProtocol("openrouter"),
  anthropic: anthropicProtocol,
  local: createChatProtocol("local"),
  router: { ...createChatProtocol("local", { isRouter: true }), provider: "local" },
};

/**
 * Serves all providers on one loopback port, with their known request validation. The local server imitates
 * llama.cpp with one model, or with several and a key as `router`, or Ollama as `ollama`.
 *
 * A script gets each call as `{ index, provider, model, slug, kind, system, text, parts, images, mask, schema, size,
 * transparent, body, headers }`, where `kind` is text, vision, generate or edit, and `images` are Buffers. The call
 * later gains `reply` (the text or image sent) and `aborted`. The script returns, or resolves to:
 *
 * - undefined, for a default reply: JSON that matches the schema, a page, a line of text or a unique image;
 * - a string, as the text, or a Buffer, as the image;
 * - `{ text | json | image, thinking, finish: "length", delayMs, charsPerSecond, usage: { input, output }, fail }`,
 *   all optional. `fail` is one of the names in failures.ts. `prelude: { chunk, count }` first streams `count` chunks,
 *   20 ms apart, of the kind `keepAlive` or `reasoningDelta`;
 * - `{ raw: { status, headers, body } }` or `{ raw: { stream, open } }`, which is sent unmodified.
 */
export async function startFakeModels(initialScript = undefined) {
  const callEvents = new EventEmitter().setMaxListeners(0);
  let script = initialScript;
  let activeHold;
  const protocols = { ...STATELESS_PROTOCOLS, ollama: createOllamaProtocol() };

  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://fake");
    const [, provider, ...rest] = url.pathname.split("/");
    const protocol = protocols[provider];
    const path = `/${rest.join("/")}`;
    fake.requests.push({ provider, path, headers: request.headers });
    try {
      if (!protocol) return sendJson(response, 404, { error: "No such address." });
      const bytes = Buffer.concat(await request.toArray());
      const parsedRequest = { path, query: url.searchParams, headers: request.headers, bytes, key: KEYS[provider] };
      if (request.method === "GET" || protocol.isMetadataRequest?.(parsedRequest)) {
        await fake.beforeList?.();
        return sendJson(response, 200, protocol.getMetadata(parsedRequest));
      }
      const { protocol: replyProtocol = protocol, ...parsedCall } = await protocol.parseCall(parsedRequest);
      // Drop a call whose client disconnected during image validation, or it would be recorded in the next test.
      if (response.destroyed) return;
      const call = createCallRecord(parsedCall, protocol.provider ?? provider, request.headers, fake.calls.length);
      fake.calls.push(call);
      fake.maxInFlight = Math.max(fake.maxInFlight, ++fake.inFlight);
      response.on("close", () => {
        fake.inFlight -= 1;
        call.aborted = !response.writableFinished;
      });
      const releasePromise = activeHold?.shouldHold(call) && activeHold.releasedPromise;
      const scriptedReply = script?.(call);
      callEvents.emit("call");
      const [reply] = await Promise.all([scriptedReply, releasePromise]);
      await sendReply(replyProtocol, call, reply, response);
    } catch (error) {
      if (request.errored) return;
      if (!(error instanceof RequestRejectedError)) {
        response.destroy();
        throw error;
      }
      // The probe for Ollama gets a 404 from every other local server.
      if (path !== "/api/version") fake.rejectionMessages.push(error.message);
      sendJson(response, error.status, protocol.buildErrorBody(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const addresses = {
    openai: `${url}/openai/v1`,
    gemini: `${url}/gemini`,
    openrouter: `${url}/openrouter/api/v1`,
    anthropic: `${url}/anthropic`,
    local: `${url}/local/v1`,
    ollama: `${url}/ollama/v1`,
  };
  const variables = {
    openai: { OPENAI_API_KEY: KEYS.openai, OPENAI_BASE_URL: addresses.openai },
    gemini: { GEMINI_API_KEY: KEYS.gemini, GOOGLE_GEMINI_BASE_URL: addresses.gemini },
    openrouter: { OPENROUTER_API_KEY: KEYS.openrouter, OPENROUTER_BASE_URL: addresses.openrouter },
    anthropic: { ANTHROPIC_API_KEY: KEYS.anthropic, ANTHROPIC_BASE_URL: addresses.anthropic },
    local: { BURNISH_LOCAL_URL: addresses.local },
    router: { BURNISH_LOCAL_URL: `${url}/router/v1`, BURNISH_LOCAL_KEY: KEYS.router },
    ollama: { BURNISH_LOCAL_URL: addresses.ollama },
  };

  const fake = {
    url,
    addresses,
    /** The model calls that were accepted, in order of arrival. */
    calls: [],
    /** The error message of each request that failed validation. */
    rejectionMessages: [],
    /** Every request, including model list requests and rejected ones. */
    requests: [],
    inFlight: 0,
    maxInFlight: 0,
    /** An optional hook that is awaited before a model list is sent. */
    beforeList: undefined,
    /** Returns the environment variables that connect `providers`. The default is OpenAI. */
    getEnv: (...providers) =>
      Object.assign({}, ...(providers.length > 0 ? providers : ["openai"]).map((name) => variables[name])),
    setScript(nextScript) {
      script = nextScript;
    },
    /** Delays the reply to each new call that satisfies `shouldHold` until the returned function is called. */
    holdReplies(shouldHold = (_call) => true) {
      let release;
      const releasedPromise = new Promise((resolve) => {
        release = resolve;
      });
      activeHold = { shouldHold, releasedPromise, release };
      return release;
    },
    /** Resolves with the calls that satisfy `predicate`, once there are at least `count` of them. */
    async waitForCalls(count, predicate = (_call) => true) {
      while (fake.calls.filter(predicate).length < count) await once(callEvents, "call");
      return fake.calls.filter(predicate);
    },
    /** Clears the recorded calls, releases held replies and restores `initialScript`. */
    reset() {
      activeHold?.release();
      protocols.ollama.reset();
      script = initialScript;
      Object.assign(fake, { calls: [], rejectionMessages: [], requests: [], maxInFlight: 0, beforeList: undefined });
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
  return fake;
}

function createCallRecord({ isImageCall, system = "", parts, ...parsedCall }, provider, headers, index) {
  const images = parts.flatMap((part) => part.image ?? []);
  const kinds = isImageCall ? ["generate", "edit"] : ["text", "vision"];
  const text = parts.flatMap((part) => part.text ?? []).join("\n");
  const kind = kinds[images.length > 0 ? 1 : 0];
  return {
    ...parsedCall,
    index,
    provider,
    slug: `${provider}:${parsedCall.model}`,
    kind,
    system,
    text,
    parts,
    images,
    headers,
    aborted: false,
  };
}
