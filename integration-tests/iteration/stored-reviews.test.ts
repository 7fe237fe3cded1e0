import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unzipSync } from "fflate";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../../server/app/start-server";
import { startFakeModels } from "../fake-models";
import { createApiClient, createIsolatedEnv } from "../support/api";
import { createTempDirectory } from "../support/studio";

const CRITIQUE = "The headline is lost against the photo, and the button is too small.";

test("a critique stored by 0.1.0 is reused for its page, and for another page with its screenshots", async () => {
  const directory = createTempDirectory();
  const archive = readFileSync(new URL("../fixtures/0.1.0/workspace.zip", import.meta.url));
  for (const [name, bytes] of Object.entries(unzipSync(archive))) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), bytes);
  }
  const fake = await startFakeModels();
  const env = { ...createIsolatedEnv(directory), ...fake.getEnv() };
  const server = await startServer({ dir: directory, port: 0, host: "127.0.0.1", env });
  onTestFinished(async () => {
    await server.close();
    await fake.close();
  });
  const api = createApiClient(server.url);
  const { db } = server.services;
  // The fixture's replies are placeholders. Only their text is replaced, so their keys stay as 0.1.0 wrote them.
  db.run("UPDATE reviews SET review = json_set(review, '$.critique', ?)", CRITIQUE);
  const card = db.get("SELECT id, page FROM iterations WHERE parent_id IS NULL");
  const getCritique = async () => (await api.post(`/iterations/${card.id}/review?wait=true`)).critique;

  expect(await getCritique()).toBe(CRITIQUE);
  // Without a row for its own page, the card can match only by the screenshot hash that the migration computed.
  db.run("UPDATE reviews SET page = 'another-page' WHERE page = ?", card.page);
  expect(await getCritique()).toBe(CRITIQUE);
  expect(fake.calls).toHaveLength(0);
});
