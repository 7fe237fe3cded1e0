import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KEYS, MODELS } from "../fake-models";
import { startStudio } from "../support/studio";
import { createFakeModelFixture, createTestModels } from "./support";

const fake = await createFakeModelFixture();
const providerConfig = { key: KEYS.openai, address: fake.addresses.openai };
const getSettingsPath = ({ dir }) => join(dir, "config", "burnish", "models.json");

describe("Settings", () => {
  test("persists a key in an owner-only file, and omits it from responses, events and workspace files", async () => {
    const studio = await startStudio();
    const events = [];
    studio.services.events.subscribe(({ event }) => events.push(event));
    const saveResponse = await studio.put("/providers/openai", { ...providerConfig, key: ` ${KEYS.openai}\n` });
    expect(events).toContainEqual({ type: "settings" });
    if (process.platform !== "win32") expect(statSync(getSettingsPath(studio)).mode & 0o777).toBe(0o600);

    await studio.restart();
    const check = await studio.post("/providers/openai/test");
    const list = await studio.get("/models");
    expect(check).toEqual({ ok: true, message: "It answers, with 7 models." });
    expect(list).toMatchObject({
      connected: ["openai"],
      defaults: { code: MODELS.openai.code, image: MODELS.openai.image },
    });

    const files = readdirSync(join(studio.dir, "artifacts"), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const fileContents = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1"));
    expect(
      JSON.stringify([saveResponse, check, list, events, await studio.get("/providers"), fileContents]),
    ).not.toContain(KEYS.openai);

    await studio.call("DELETE", "/providers/openai");
    expect((await studio.get("/models")).connected).toEqual([]);
    expect(readFileSync(getSettingsPath(studio), "utf8")).not.toContain(KEYS.openai);
  });

  test("never sends an old key to a new address", async () => {
    const studio = await startStudio();
    await studio.put("/providers/openai", providerConfig);
    expect((await studio.call("PUT", "/providers/openai", { address: fake.addresses.local })).status).toBe(400);

    await studio.put("/providers/local", { key: "local-secret", address: `${fake.url}/elsewhere` });
    await studio.put("/providers/local", { address: fake.addresses.local });
    expect((await studio.post("/providers/local/test")).ok).toBe(true);
    expect(new Set(fake.requests.map(({ headers }) => headers.authorization))).toEqual(new Set([undefined]));
  });

  test("rejects changes to values that are set in the environment", async () => {
    const studio = await startStudio({ ...fake.getEnv("openai"), VIBES_CODE_MODEL: "gpt-6-luna" });
    const responses = [
      await studio.call("PUT", "/providers/openai", { address: fake.addresses.local }),
      await studio.call("PUT", "/models/defaults/code", { slug: MODELS.openai.code }),
    ];
    expect(responses.map(({ status, body }) => [status, body.error.message])).toEqual([
      [409, expect.stringContaining("OPENAI_API_KEY is set in the environment")],
      [409, expect.stringContaining("VIBES_CODE_MODEL is set in the environment")],
    ]);
  });

  test("reports a revoked key and a malformed key", async () => {
    const studio = await startStudio();
    const malformedKeyResponse = await studio.call("PUT", "/providers/openai", {
      ...providerConfig,
      key: "sk-abc… def",
    });
    expect(malformedKeyResponse.body.error.message).toMatch(/stray character/);
    await studio.put("/providers/openai", { ...providerConfig, key: "sk-revoked" });
    expect(await studio.post("/providers/openai/test")).toEqual({
      ok: false,
      message: "OpenAI did not accept the key. Replace it in Settings.",
    });
  });

  test("makes a local model the default only when it is chosen", async () => {
    const studio = await startStudio(fake.getEnv("local"));
    expect((await studio.get("/models")).defaults).toMatchObject({ code: "builtin:fix", text: null });
    await studio.put("/models/defaults/code", { slug: MODELS.local.code });
    expect((await studio.get("/models")).defaults).toMatchObject({ code: MODELS.local.code, text: MODELS.local.code });
  });

  test("reports a corrupt settings file without its contents, and still resolves built-in models", async () => {
    const studio = await startStudio();
    await studio.put("/providers/openai", providerConfig);
    writeFileSync(getSettingsPath(studio), `{"OPENAI_API_KEY": ${KEYS.openai}`);
    const { body } = await studio.call("GET", "/providers");
    expect(body.error.message).toMatch(/models\.json cannot be read/);
    expect(body.error.message).not.toContain("sk-");
    expect(studio.services.models.resolveModel("builtin:fix", "code")).toBe("builtin:fix");
  });

  test("reads a .env file with a BOM and CRLF line endings", async () => {
    const studio = await startStudio();
    writeFileSync(
      join(studio.dir, ".env"),
      `\ufeffGEMINI_API_KEY="${KEYS.gemini}"\r\nGOOGLE_GEMINI_BASE_URL=${fake.addresses.gemini}/\r\n`,
    );
    await studio.restart();
    expect((await studio.get("/providers")).providers[1]).toMatchObject({ provider: "gemini", source: "file" });
    expect((await studio.post("/providers/gemini/test")).ok).toBe(true);
  });
});

describe("the connection", () => {
  const getConnection = (variables, file, provider = "openai") =>
    createTestModels(variables, { file }).providers.getConnection(provider);

  test("uses the vendor's address unless one is set in the same source as the key", () => {
    expect(getConnection({ OPENAI_API_KEY: "a" })).toMatchObject({ key: "a", address: "https://api.openai.com/v1" });
    expect(getConnection({}, fake.getEnv("openai"))).toMatchObject({ source: "file", address: fake.addresses.openai });
  });

  test("never combines a key and an address from different sources", () => {
    const address = { OPENAI_BASE_URL: fake.addresses.openai };
    expect(() => getConnection({ OPENAI_API_KEY: "a" }, address)).toThrow(
      /OPENAI_BASE_URL is set in the workspace’s .env file/,
    );
    expect(() => getConnection(address, { OPENAI_API_KEY: "a" })).toThrow(/same place/);
    expect(getConnection({ BURNISH_LOCAL_KEY: "a" }, fake.getEnv("local"), "local").key).toBeUndefined();
  });

  test.each([
    "localhost:11434",
    "http://localhost:11434/",
    " http://localhost:11434/v1/ ",
    "http://localhost:11434/v1/chat/completions",
  ])("normalizes the address “%s”", (address) =>
    expect(getConnection({ BURNISH_LOCAL_URL: address }, {}, "local").address).toBe("http://localhost:11434/v1"),
  );

  test.each(["file:///models", "http://name:secret@localhost", "not an address"])(
    "rejects the address “%s”",
    (address) => {
      expect(() => getConnection({ BURNISH_LOCAL_URL: address }, {}, "local")).toThrow(/not a plain web address/);
    },
  );
});

describe("the default model", () => {
  const resolveModel = (variables, role, slug = "") => createTestModels(variables).resolveModel(slug, role);

  test("comes from the variable, then the first configured provider, then the built-in models", () => {
    const keys = fake.getEnv("openrouter", "gemini");
    expect(resolveModel({ ...keys, VIBES_VISION_MODEL: "openai/gpt-6.2-sol" }, "vision")).toBe(
      "openrouter:openai/gpt-6.2-sol",
    );
    expect(resolveModel(keys, "vision")).toBe(MODELS.gemini.vision);
    expect([resolveModel({}, "vision"), resolveModel({}, "code")]).toEqual(["builtin:audit", "builtin:fix"]);
  });

  test("has no fallback if it cannot be called", () => {
    expect(() => resolveModel({ ...fake.getEnv("openai"), VIBES_CODE_MODEL: "gemini-4-neon" }, "code")).toThrow(
      /Gemini has no key/,
    );
    expect(() => resolveModel({}, "image")).toThrow(/can draw images\. Add a key/);
  });

  test.each([
    ["builtin:fix", "text"],
    ["builtin:nothing", "code"],
    [MODELS.openai.image, "vision"],
    [MODELS.local.code, "image"],
  ])("%s is rejected for the role %s", (slug, role) => {
    expect(() => resolveModel(fake.getEnv("openai", "local"), role, slug)).toThrow(/cannot .*Choose another model/);
  });
});
