import { AppError } from "../../src/core/errors";
import { LIMITS } from "../../src/core/limits";

/**
 * An error that either the page or a slow or failing browser can cause. `BrowserPool` rethrows it only after it has
 * recurred in a browser that renders a reference page normally.
 */
export class SuspectedPageError extends AppError {}

/** The message is constant, because it becomes part of a repair prompt, whose journal key must be reproducible. */
export function createTimeoutError(): SuspectedPageError {
  return new SuspectedPageError(
    "limit",
    `The page took more than ${LIMITS.renderMs / 1000} s to render. Look for a script that never ends, or make the page lighter.`,
  );
}

/**
 * The code `no-browser` tells callers that the page is not the cause, so a model's reply is not rejected or discarded.
 */
export function createBrowserError(cause: string): AppError {
  return new AppError(
    "no-browser",
    `The browser that renders pages failed (${cause}). The page is not at fault, and replies that were paid for are kept. Try again, and run “burnish doctor” if it recurs.`,
  );
}

export function createManagedBrowserError(): AppError {
  return new AppError(
    "no-browser",
    "The installed browser cannot render pages, because a company policy overrides its proxy. Run “burnish doctor --install-browser”, which downloads one that has no policies.",
  );
}
