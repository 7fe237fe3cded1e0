import { beforeAll, expect, test } from "vitest";
import { createIterationFixture, createPageHtml, createReplyScript, isCodeCall } from "./support";

const fixture = createIterationFixture();
let root;
beforeAll(async () => {
  root = await fixture.createChain(createPageHtml("Original"));
});

const startIteration = (parent, request, bodyFields = {}) =>
  fixture.studio.post(`/iterations/${parent.id}/iterate`, { settings: { request }, ...bodyFields });

test("a take shows its first screen before its card, and requests that name its job continue from that card", async () => {
  const { studio, fake } = fixture;
  const lastEventId = studio.services.events.lastId;
  const release = fake.holdReplies();
  const first = await startIteration(root, "First");
  const second = await startIteration(first, "Second");
  const third = await startIteration(second, "Third");
  expect((await startIteration(first, "Second")).id).toBe(second.id);
  await expect(startIteration(first, "Other")).rejects.toThrow("409");
  expect((await fixture.getChain(root)).job.queued.map(({ id }) => id)).toEqual([second.id, third.id]);
  release();

  const card = await studio.get(`/iterations/${third.id}?wait=true`);
  expect(card).toMatchObject({ parent_id: second.id, settings: { request: "Third" } });
  expect(await fixture.getActiveCardIds(root)).toEqual([root.id, first.id, second.id, third.id]);
  const events = studio.services.events.getEventsSince(lastEventId).map(({ event }) => event);
  const { firstScreen } = events
    .slice(
      0,
      events.findIndex(({ jobId }) => jobId === first.id),
    )
    .find((event) => event.firstScreen);
  expect(firstScreen).toMatchObject({ width: 1280, height: 800 });
});

test.each([
  ["fails", (release) => release()],
  ["is stopped", () => fixture.studio.post(`/chains/${root.chain_id}/cancel`)],
  ["is interrupted by a restart", () => fixture.studio.restart()],
])("a request is kept and not run if the job that it waits for %s", async (name, endJob) => {
  const { fake } = fixture;
  fake.setScript(createReplyScript({ code: { fail: "quota" } }));
  const expectedIds = await fixture.getActiveCardIds(root);
  const release = fake.holdReplies(isCodeCall);
  const first = await startIteration(root, name);
  const second = await startIteration(first, "Second");
  await fake.waitForCalls(1, isCodeCall);
  await endJob(release);

  await expect(fixture.studio.get(`/iterations/${second.id}?wait=true`)).rejects.toThrow();
  expect(await fixture.getChain(root)).toMatchObject({
    job: null,
    iterations: expectedIds.map((id) => ({ id })),
    failure: { from: root.id, retry: { settings: { request: name } }, queued: [{ settings: { request: "Second" } }] },
  });
  expect(fake.calls.filter(isCodeCall)).toHaveLength(1);
});

test("a request cannot name a job with several takes before one of them is stored", async () => {
  fixture.fake.holdReplies();
  const job = await startIteration(root, "Takes", { takes: [{}, {}] });
  await expect(startIteration(job, "Next")).rejects.toThrow("several takes");
  await fixture.studio.post(`/chains/${root.chain_id}/cancel`);
});
