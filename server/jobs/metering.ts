import type { Usage } from "../../src/core/models";
import type { CallOptions, ModelClient } from "../models/types";

type CallInterceptor = <Reply extends { usage: Usage }>(
  sendCall: (options: CallOptions) => Promise<Reply>,
  options: CallOptions,
) => Promise<Reply>;

/** Returns a client that passes each text and image call of `client` through `intercept`. */
export function interceptCalls(client: ModelClient, intercept: CallInterceptor): ModelClient {
  return {
    generateText: (request, options) => intercept((callOptions) => client.generateText(request, callOptions), options),
    generateImage: (request, options) =>
      intercept((callOptions) => client.generateImage(request, callOptions), options),
  };
}

/** Returns a client that calls `onUsage` for each reply, and for each failed attempt that may have been billed. */
export function withUsageTracking(client: ModelClient, onUsage: (usage: Usage) => void): ModelClient {
  return interceptCalls(client, async (sendCall, options) => {
    const reply = await sendCall({
      ...options,
      onFailedAttemptUsage: (usage) => {
        onUsage(usage);
        options.onFailedAttemptUsage?.(usage);
      },
    });
    onUsage(reply.usage);
    return reply;
  });
}
