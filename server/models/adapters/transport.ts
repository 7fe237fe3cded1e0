import { getProxyOptions } from "../../storage/proxy-settings";
import type { Attempt } from "./adapter";
import { IncompleteResponseError, ProviderResponseError } from "./errors";

const ALLOWED_HEADERS = ["accept", "content-type", "user-agent"];
const MAX_ERROR_BODY_LENGTH = 65_536;

/**
 * Creates the `fetch` that every adapter uses. It sends only `credentials` and the SDK's `protocolHeaders`, never
 * credentials that an SDK read from the environment. It follows no redirects, and throws for every error response,
 * including those with status 200.
 */
export function createProviderFetch(credentials: Record<string, string>, protocolHeaders: string[] = []): typeof fetch {
  return async (url, init) => {
    const allowedHeaders = [...new Headers(init?.headers)].filter(([name]) =>
      [...ALLOWED_HEADERS, ...protocolHeaders].includes(name),
    );
    const response = await fetch(url, {
      ...init,
      headers: { ...Object.fromEntries(allowedHeaders), ...credentials },
      redirect: "manual",
      ...(await getProxyOptions(String(url))),
    });
    const contentType = response.headers.get("content-type") ?? "";
    if (response.ok && !/\bjson|html/.test(contentType)) return response;
    const text = await response.text();
    const body = text.length < MAX_ERROR_BODY_LENGTH ? parseErrorBody(text) : undefined;
    if (!response.ok)
      throw new ProviderResponseError(
        body ?? (contentType.includes("html") ? "" : text),
        response.status,
        response.headers,
      );
    if (contentType.includes("html")) throw new IncompleteResponseError("not-an-api");
    if (body?.error) throw new ProviderResponseError(body);
    if (String(url).endsWith("alt=sse")) throw new IncompleteResponseError("empty");
    return new Response(text, response);
  };
}

/** Returns `response` with a body that reports each chunk to `attempt`, including those that an SDK skips. */
export function monitorKeepAlives(response: Response, attempt: Attempt): Response {
  const monitor = new TransformStream({
    transform(bytes, controller): void {
      attempt.reportKeepAlive();
      controller.enqueue(bytes);
    },
  });
  return new Response(response.body?.pipeThrough(monitor) ?? "", response);
}

function parseErrorBody(text: string): { error?: unknown } | undefined {
  try {
    // Gemini wraps the error of a stream in an array.
    return [JSON.parse(text)].flat()[0];
  } catch {
    return undefined;
  }
}
