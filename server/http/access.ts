import { createHash, timingSafeEqual } from "node:crypto";
import type { HonoRequest, MiddlewareHandler } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { AppError } from "../../src/core/errors";

const TOKEN_COOKIE = "burnish-token";

export function isLoopbackName(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\](:\d+)?)$/i.test(host.replace(/^([^:]*):\d+$/, "$1"));
}

/** Browsers send this header only when they load a document, and unlike `Sec-Fetch-Mode`, also over plain HTTP. */
export function isNavigation(request: HonoRequest): boolean {
  return request.header("Upgrade-Insecure-Requests") !== undefined;
}

/** Compares hashes, because `timingSafeEqual` requires buffers of equal length. */
function isSameSecret(actual: string, expected: string): boolean {
  const hashSecret = (secret: string): Buffer => createHash("sha256").update(secret).digest();
  return timingSafeEqual(hashSecret(actual), hashSecret(expected));
}

/**
 * Any web page can make a browser send a request to a loopback address, directly or through DNS rebinding.
 * The middleware therefore rejects cross-origin requests, and requires either `token` or a loopback `Host` header.
 */
export function createAccessMiddleware(token: string | undefined): MiddlewareHandler {
  return async (context, next) => {
    const { req: request } = context;
    const host = request.header("Host") ?? "";
    if (!token && !isLoopbackName(host)) {
      throw new AppError(
        "forbidden",
        `The Host header is “${host}”, but Burnish accepts only localhost. To use another name, start it with --host.`,
      );
    }
    const isApiRequest = request.path.startsWith("/api/");
    const origin = request.header("Origin");
    const isCrossOrigin = origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`;
    // A request for an image or a link has no `Origin` header, but could still start work on the server.
    const isFromOtherSite = isApiRequest && request.header("Sec-Fetch-Site")?.endsWith("-site");
    // Over plain HTTP with `--host`, browsers omit `Sec-Fetch-Site`. A preview could then navigate its frame to the API.
    const isForeignNavigation =
      isApiRequest &&
      isNavigation(request) &&
      request.header("Sec-Fetch-Site") === undefined &&
      !request.header("Referer")?.startsWith(`http://${host}/`) &&
      request.query("token") === undefined;
    if (isCrossOrigin || isFromOtherSite || isForeignNavigation)
      throw new AppError(
        "forbidden",
        "Burnish rejects cross-origin requests. Send the request from the studio or a script.",
      );
    if (!token) return next();

    const queryToken = request.query("token");
    const requestToken =
      queryToken ?? request.header("Authorization")?.replace(/^Bearer /i, "") ?? getCookie(context, TOKEN_COOKIE);
    if (!isSameSecret(requestToken ?? "", token)) {
      throw new AppError(
        "unauthorized",
        "The token is missing or invalid. Open the address that Burnish printed, or send its token as “Authorization: Bearer …”.",
      );
    }
    if (queryToken === undefined || isApiRequest) return next();
    setCookie(context, TOKEN_COOKIE, token, { httpOnly: true, sameSite: "Lax" });
    return context.redirect(request.path.replace(/^\/+/, "/"));
  };
}
