import { expect, test } from "vitest";
import { CODE_GUIDELINES, DEFAULT_CODE_TEMPLATE } from "../../src/core/iteration/templates";
import { uploadSite } from "../iteration/site-support";
import { createEditBlock, createIterationFixture, createReplyScript, isCodeCall } from "../iteration/support";

const fixture = createIterationFixture("anthropic");

test("two cards share a cached prefix that has the guidelines and the stylesheet, and a custom template gets no guidelines", async () => {
  const { studio, fake, iterate } = fixture;
  const createReply = ({ index }) => `Summary: Done.\n\nindex.html\n${createEditBlock("<h1", `<h1 data-${index}`)}`;
  fake.setScript(createReplyScript({ code: createReply }));
  const settings = { overall_goal: "Sell coffee", request: "Mark it", vision_model: "builtin:audit" };
  const firstCard = await studio.post("/chains?wait=true", { page: await uploadSite(studio), settings });
  const secondCard = await iterate(firstCard, { request: "Mark it again" });
  await iterate(secondCard, { request: "Once more", code_template: "{html_input}" });

  const [firstCall, secondCall, customCall] = fake.calls.filter(isCodeCall);
  expect(secondCall.cachedPrefixes).toEqual(firstCall.cachedPrefixes);
  expect(firstCall.cachedPrefixes.at(-1)).toContain(CODE_GUIDELINES);
  expect(firstCall.cachedPrefixes.at(-1)).toContain("h1 { color: #123456; }");
  expect(firstCall.text + customCall.system + customCall.text).not.toContain(CODE_GUIDELINES);
  expect(secondCard.settings.code_template).toBe(DEFAULT_CODE_TEMPLATE);
});
