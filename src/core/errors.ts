import { z } from "zod";

export const errorCodeSchema = z.enum([
  "invalid",
  "unauthorized",
  "forbidden",
  "not-found",
  "conflict",
  "trashed",
  "busy",
  "limit",
  "problems",
  "cancelled",
  "no-key",
  "bad-key",
  "quota",
  "rate-limit",
  "overloaded",
  "timeout",
  "unreachable",
  "refused",
  "bad-request",
  "bad-reply",
  "no-browser",
  "render-failed",
  "storage",
  "internal",
]);
export type ErrorCode = z.output<typeof errorCodeSchema>;

/** The JSON form of an error, in HTTP responses, steps and events. */
export const errorInfoSchema = z.object({
  code: errorCodeSchema,
  /** States the cause and the remedy. The studio displays it. */
  message: z.string(),
});
export type ErrorInfo = z.output<typeof errorInfoSchema>;

/** The application's error class. The fields of `details` are added to the HTTP response, next to `error`. */
export class AppError extends Error implements ErrorInfo {
  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}

export function toErrorInfo(error: unknown): ErrorInfo {
  if (error instanceof AppError) return { code: error.code, message: error.message };
  if (!(error instanceof Error)) return { code: "internal", message: String(error) };
  if (error.name === "AbortError") return { code: "cancelled", message: "Stopped." };
  return { code: "internal", message: error.message };
}
