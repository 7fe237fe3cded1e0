import { expect, test } from "vitest";
import { KEYS, MODELS } from "../fake-models";
import { expectAccessible } from "../support/axe";
import { buildWorkflowFile } from "../support/build-workflow";
import { openWorkflow, selectNode } from "../support/canvas";
import { startStudio } from "../support/studio";
import { createFakeModelFixture } from "./support";

const fake = await createFakeModelFixture();

async function openWriteNode(env) {
  const studio = await startStudio(env);
  const { id, page } = await openWorkflow(studio, buildWorkflowFile({ line: ["text", { prompt: "A tagline" }] }), {
    viewport: { width: 1280, height: 720 },
  });
  await selectNode(page, "line");
  const getSavedModel = async () => (await studio.get(`/workflows/${id}`)).nodes[0].data.model;
  return { studio, page, getSavedModel, picker: page.getByRole("button", { name: "Model", exact: true }) };
}

test("a designer with no key connects a provider from a node, replaces an invalid key and disconnects", async () => {
  const { page, picker } = await openWriteNode({});
  await expect.poll(() => picker.textContent()).toBe("No model yet");
  await picker.click();
  await page.getByRole("dialog", { name: "Models" }).getByRole("button", { name: "Connect a model" }).click();

  const row = page.getByRole("listitem", { name: "OpenAI" });
  await row.getByRole("button", { name: "Connect OpenAI" }).click();
  await page.keyboard.type("sk-revoked");
  await row.getByText("Use another address").click();
  await row.getByLabel("Address").fill(fake.addresses.openai);
  await page.keyboard.press("Enter");
  await row.getByText("did not accept the key").waitFor();

  await row.getByRole("button", { name: "Change OpenAI" }).click();
  expect(await row.getByLabel("API key").inputValue()).toBe("");
  await expectAccessible(page);
  await page.keyboard.type(KEYS.openai);
  await page.keyboard.press("Enter");
  await row.getByText("It answers, with 7 models.").waitFor();
  expect(await page.content()).not.toContain(KEYS.openai);

  await page.keyboard.press("Escape");
  await expect.poll(() => picker.textContent()).toMatch(/gpt-6\.2-sol.*default.*\$2 \/ \$10/);

  await page.getByRole("button", { name: "Settings", exact: true }).click();
  await row.getByRole("button", { name: "Change OpenAI" }).click();
  await row.getByRole("button", { name: "Disconnect" }).click();
  await row.getByRole("button", { name: "Connect OpenAI" }).waitFor();
});

test("the picker supports keyboard search, a custom model name and a reset to the default", async () => {
  const { page, picker, getSavedModel } = await openWriteNode(fake.getEnv("openai", "openrouter"));
  const search = page.getByRole("combobox", { name: "Search models" });
  async function chooseModel(query) {
    await picker.press("Enter");
    await search.waitFor();
    await page.keyboard.type(query);
    await page.keyboard.press("Enter");
  }

  await picker.click();
  await page
    .getByRole("group", { name: "OpenRouter" })
    .getByRole("option", { name: /gemini-4-hydrogen.*\$1\.50 \/ \$7\.50/ })
    .waitFor();
  expect(await page.getByRole("option", { name: /image|banana|builtin/ }).count()).toBe(0);
  await expectAccessible(page);
  await page.keyboard.press("Escape");

  await chooseModel("cheap");
  await expect.poll(getSavedModel).toBe("openai:gpt-6-luna");
  await chooseModel("gemini-9");
  await expect.poll(getSavedModel).toBe("gemini:gemini-9");
  expect(await picker.textContent()).toContain("Gemini not connected");

  await picker.click();
  await page.getByRole("option", { name: /Default.*Now gpt-6\.2-sol/ }).click();
  await expect.poll(getSavedModel).toBeFalsy();
});

test("defaults and the spending cap are saved, and values from the environment are read-only", async () => {
  const { studio, page } = await openWriteNode({
    ...fake.getEnv("gemini", "local"),
    VIBES_VISION_MODEL: "gemini-4-neon",
  });
  await page.getByRole("button", { name: "Settings", exact: true }).click();
  const dialog = page.getByRole("dialog", { name: "Settings" });
  await dialog.getByText("GEMINI_API_KEY in the environment").waitFor();
  await dialog.getByText("Set by VIBES_VISION_MODEL in the environment.").waitFor();

  await dialog.getByRole("button", { name: "Code", exact: true }).click();
  await page.getByRole("option", { name: /coder:14b/ }).click();
  await expect.poll(async () => (await studio.get("/models")).defaults.code).toBe(MODELS.local.code);

  await dialog.getByLabel("Cap in US dollars").fill("2.5");
  await dialog.getByLabel("Cap in calls").fill("0");
  await dialog.getByText("Enter a whole number above 0.").waitFor();
  await dialog.getByRole("checkbox").click();
  await expect.poll(() => studio.get("/preferences")).toEqual({ autoReview: false, cap: { dollars: 2.5, calls: 200 } });
});

test("a cap is saved on blur or when the dialog closes, not on each keystroke", async () => {
  const { studio, page } = await openWriteNode({});
  const savedCaps = [];
  page.on("request", (request) => {
    if (request.method() === "PUT" && request.url().endsWith("/preferences"))
      savedCaps.push(request.postDataJSON().cap.dollars);
  });
  await page.getByRole("button", { name: "Settings", exact: true }).click();
  await page.getByLabel("Cap in US dollars").fill("50");
  await page.getByLabel("Cap in US dollars").fill("0.5");
  await page.keyboard.press("Escape");
  await expect.poll(async () => (await studio.get("/preferences")).cap.dollars).toBe(0.5);
  expect(savedCaps).toEqual([0.5]);
});
