/** A provider's raw error response: `body`, `status` and `headers`. `diagnoseError` maps it to an `AppError`. */
export class ProviderResponseError extends Error {
  constructor(
    /** The unmodified response body, or its `error` property. */
    readonly body: unknown,
    readonly status?: number,
    readonly headers?: Headers,
  ) {
    super(`The provider returned an error response (status: ${status ?? "none"}).`);
  }
}

/** Thrown when the provider accepts a call but returns no usable output. */
export class IncompleteResponseError extends Error {
  constructor(
    readonly reason:
      | "refused"
      | "closed"
      | "deadline"
      | "empty"
      | "no-image"
      | "no-vision"
      | "overflow"
      | "model-overflow"
      | "not-an-api"
      | "unknown",
    readonly providerMessage = "",
  ) {
    super(`The provider returned no usable output (reason: ${reason}).`);
  }
}
