import { join } from "node:path";

/** Returns the variables that are needed to find a browser, without the developer's API keys or settings. */
export function createIsolatedEnv(dir) {
  const inheritedNames = [
    "PATH",
    "HOME",
    "BURNISH_BROWSER",
    "PLAYWRIGHT_BROWSERS_PATH",
    "LOCALAPPDATA",
    "PROGRAMFILES",
    "SystemRoot",
  ];
  return {
    ...Object.fromEntries(inheritedNames.filter((name) => process.env[name]).map((name) => [name, process.env[name]])),
    XDG_CONFIG_HOME: join(dir, "config"),
    BURNISH_PAGE_NETWORK: "off",
    BURNISH_AUDIT: "on-request",
  };
}

/** `keepAlive` is false by default, because a pooled socket fails after the server restarts on the same port. */
export function createApiClient(url, { keepAlive = false } = {}) {
  /** Returns the response's status and parsed body. A `Uint8Array` `body` is sent unchanged, and any other as JSON. */
  async function call(method, path, body = undefined) {
    const response = await fetch(`${url}/api${path}`, {
      method,
      headers: keepAlive ? {} : { Connection: "close" },
      body: body === undefined || body instanceof Uint8Array ? body : JSON.stringify(body),
    });
    const isJson = response.headers.get("Content-Type")?.includes("json");
    return {
      status: response.status,
      body: isJson ? await response.json() : Buffer.from(await response.arrayBuffer()),
    };
  }

  const createRequestMethod =
    (method) =>
    async (path, body = undefined) => {
      const response = await call(method, path, body);
      if (response.status >= 400)
        throw new Error(`${method} ${path}: ${response.status} ${JSON.stringify(response.body)}`);
      return response.body;
    };
  const post = createRequestMethod("POST");

  return {
    call,
    post,
    get: createRequestMethod("GET"),
    put: createRequestMethod("PUT"),
    upload: (name, bytes) => post(`/assets?name=${encodeURIComponent(name)}`, Buffer.from(bytes)),
    /** Creates a workflow from `file`, runs it, and returns the finished run. */
    async run(file, request = {}) {
      const workflow = await post("/workflows", file);
      return post(`/workflows/${workflow.id}/runs?wait=true`, request);
    },
  };
}
