import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { BrowserPool } from "../../server/render/browser/browser-pool";
import { Tab } from "../../server/render/browser/tab";
import { LIMITS } from "../../src/core/limits";
import { createIterationFixture, createPageHtml, createReplyScript, isCodeCall } from "../iteration/support";

const fixture = createIterationFixture();
const VALID_PAGE_HTML = createPageHtml("Start").replace("#123", "#234");

async function createFirstCard(...nextReplies) {
  fixture.fake.setScript(createReplyScript({ code: [createPageHtml("Start"), ...nextReplies] }));
  return fixture.createChain(undefined);
}

const countCodeCalls = () => fixture.fake.calls.filter(isCodeCall).length - 1;

test.each([
  ["fails", () => vi.spyOn(Tab.prototype, "takeScreenshot").mockRejectedValue(new Error("Protocol error"))],
  [
    "crashes on every page",
    () =>
      vi.spyOn(Tab.prototype, "loadPage").mockImplementation(function () {
        return this.sendCommand("Page.crash");
      }),
  ],
])("a reply is kept when the browser %s, and Try again does not pay for it again", async (_, injectFailure) => {
  const firstCard = await createFirstCard(VALID_PAGE_HTML);
  const failureSpy = injectFailure();
  const { body } = await fixture.tryIterate(firstCard);
  expect(body.error).toMatchObject({ code: "no-browser", message: expect.stringContaining("not at fault") });

  failureSpy.mockRestore();
  expect((await fixture.iterate(firstCard)).html_output).toBe(VALID_PAGE_HTML);
  expect(countCodeCalls()).toBe(1);
});

test("a slow browser gets a longer timeout, and the first reply is accepted", async () => {
  const firstCard = await createFirstCard(VALID_PAGE_HTML);
  const { takeScreenshot } = Tab.prototype;
  const measureSlowdown = vi.spyOn(BrowserPool.prototype, "measureSlowdown");
  vi.spyOn(LIMITS, "renderMs", "get").mockReturnValue(1_200);
  vi.spyOn(Tab.prototype, "takeScreenshot").mockImplementation(async function (...args) {
    await sleep(1_300);
    return takeScreenshot.apply(this, args);
  });
  expect((await fixture.iterate(firstCard)).html_output).toBe(VALID_PAGE_HTML);
  expect(countCodeCalls()).toBe(1);
  expect(measureSlowdown).toHaveBeenCalled();
});

test("a reply whose script never ends is rejected", async () => {
  const restoreTimeoutAndReply = () => {
    timeoutSpy.mockRestore();
    return VALID_PAGE_HTML;
  };
  const firstCard = await createFirstCard(
    createPageHtml("Start", { body: "<script>for (;;);</script>" }),
    restoreTimeoutAndReply,
  );
  const timeoutSpy = vi.spyOn(LIMITS, "renderMs", "get").mockReturnValue(500);
  const { artifacts } = await fixture.iterate(firstCard);
  expect(artifacts.calls.find(({ rejected }) => rejected).rejected).toContain("a script that never ends");
});
