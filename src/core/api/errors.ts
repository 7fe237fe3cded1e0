import { z } from "zod";
import { type ErrorCode, errorInfoSchema } from "../errors";

/** The body of every 4xx and 5xx response. Some errors have further keys, such as `problems` or `current`. */
export const errorResponseSchema = z.looseObject({ error: errorInfoSchema });

export const HTTP_STATUS_BY_ERROR_CODE = {
  invalid: 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  conflict: 409,
  trashed: 409,
  busy: 409,
  cancelled: 409,
  limit: 413,
  problems: 422,
  "no-key": 422,
  "render-failed": 422,
  "bad-key": 502,
  quota: 502,
  "rate-limit": 502,
  overloaded: 502,
  unreachable: 502,
  refused: 502,
  "bad-request": 502,
  "bad-reply": 502,
  timeout: 504,
  "no-browser": 503,
  storage: 507,
  internal: 500,
} as const satisfies Record<ErrorCode, number>;
