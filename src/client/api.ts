import { type ApiClient, createApiClient } from "../core/api/client";

const client = createApiClient({
  origin: "",
  unreachableMessage: "Burnish is not answering. Check that it is still running.",
});

/** Makes the browser ask before it leaves the page, which would cancel `upload`. */
function guardUpload<Result>(upload: Promise<Result>): Promise<Result> {
  const warnOnLeave = (event: Event): void => event.preventDefault();
  addEventListener("beforeunload", warnOnLeave);
  return upload.finally(() => removeEventListener("beforeunload", warnOnLeave));
}

/** The studio's client, with one method for each endpoint in `src/core/api/endpoints`. */
export const api: ApiClient = {
  ...client,
  uploadAsset: (input, options) => guardUpload(client.uploadAsset(input, options)),
};
