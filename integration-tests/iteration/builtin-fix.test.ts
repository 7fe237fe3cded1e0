import { expect, test, vi } from "vitest";
import { createSiteChain, uploadSite } from "./site-support";
import { createIterationFixture, createPageHtml } from "./support";

const fixture = createIterationFixture();

test("Fix this repairs only its problem, with the input's stored audit and one audit that becomes the card's", async () => {
  const { studio } = fixture;
  const body = '<p id="hours" style="color:#aaa">Open daily</p><p id="terms" style="color:#d99">Terms</p>';
  const chain = await createSiteChain(
    studio,
    await uploadSite(studio, { "index.html": createPageHtml("Quay", { body }) }),
  );
  const { problems } = await studio.post(`/chains/${chain.id}/audit?wait=true`, {});
  const { finding } = problems.find((problem) => problem.finding.selector === "#hours");
  const auditSpy = vi.spyOn(studio.services.renderer, "audit");

  const card = await studio.post(`/chains/${chain.id}/iterate?wait=true`, {
    settings: { code_model: "builtin:fix", vision_model: "builtin:audit", fix_findings: [finding] },
  });
  expect(card.artifacts).toMatchObject({
    summary: "Raised the contrast of 1 text. Backgrounds keep their colours.",
    warnings: [],
  });
  const audit = await studio.get(`/iterations/${card.id}/audit`);
  expect(audit.fixResults).toMatchObject([{ outcome: "fixed" }]);
  expect(audit.problems.map((problem) => problem.finding.selector)).toEqual(["#terms"]);
  expect(auditSpy).toHaveBeenCalledTimes(1);
});

test("a file that the page network blocks is no task for a model, and a request to fix it is refused", async () => {
  const card = await fixture.createChain(
    createPageHtml("Quay", { body: '<link rel="stylesheet" href="https://example.com/a.css">' }),
  );
  for (const { text } of fixture.fake.calls) expect(text).toContain("The page network is off here");
  const callCount = fixture.fake.calls.length;
  expect(callCount).toBeGreaterThan(0);

  const fix_findings = card.artifacts.input_capture.findings.filter(({ kind }) => kind === "failed-request");
  const { body } = await fixture.tryIterate(card, { fix_findings });

  expect(body.error.message).toContain("No edit can fix");
  expect(fixture.fake.calls).toHaveLength(callCount);
});
