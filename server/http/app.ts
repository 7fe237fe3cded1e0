import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { createAccessMiddleware } from "./access";
import type { PreviewServer } from "./preview/preview-server";
import { toErrorResponse } from "./response";

const STUDIO_CONTENT_SECURITY_POLICY = [
  "default-src 'self'",
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' data: blob:",
  "font-src 'self' data:",
  "object-src 'none'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

/** Serves the built studio from `directory`. Every path outside `/static` gets `index.html`, which routes it. */
function createStudioRouter(directory: string, previews: PreviewServer): Hono {
  return new Hono()
    .use(async (context, next) => {
      const isStatic = context.req.path.startsWith("/static/");
      const framePolicy = `frame-src 'self' ${previews.getFrameSource(context.req)}`;
      context.header("Content-Security-Policy", `${STUDIO_CONTENT_SECURITY_POLICY}; ${framePolicy}`);
      context.header("Cache-Control", isStatic ? "max-age=31536000, immutable" : "no-cache");
      await next();
    })
    .get("/static/*", serveStatic({ root: directory }), (context) =>
      context.text("Not found", 404, { "Cache-Control": "no-store" }),
    )
    .get("*", serveStatic({ path: join(directory, "index.html") }));
}

interface AppOptions {
  apiRouter: Hono;
  previews: PreviewServer;
  studioDirectory: string;
  token?: string;
}

export function createApp(options: AppOptions): Hono {
  return new Hono()
    .onError(toErrorResponse)
    .use(options.previews.middleware)
    .use(createAccessMiddleware(options.token), async (context, next) => {
      context.header("X-Content-Type-Options", "nosniff");
      context.header("Referrer-Policy", "same-origin");
      await next();
    })
    .route("/api", options.apiRouter)
    .route("/", createStudioRouter(options.studioDirectory, options.previews));
}
