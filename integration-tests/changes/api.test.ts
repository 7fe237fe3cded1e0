import { expect, test } from "vitest";
import { createSiteChain, editFiles, readSiteFile, uploadSite } from "../iteration/site-support";
import { createIterationFixture } from "../iteration/support";
import { SITE_CSS, SITE_FILES } from "./support";

const fixture = createIterationFixture();

test("changes are listed, taken back, added from a replaced tail and traced, with no model call", async () => {
  const { studio } = fixture;
  const listChanges = (card) => studio.get(`/iterations/${card.id}/changes`);
  const edit = (card, body) => studio.call("POST", `/iterations/${card.id}/edit?wait=true`, body);
  const chain = await createSiteChain(studio, await uploadSite(studio, SITE_FILES));
  const html = SITE_FILES["index.html"].replace("and tea", "and cake");
  const first = await editFiles(studio, chain, { "site.css": SITE_CSS.replace("40px", "48px"), "index.html": html });
  const tailCss = SITE_CSS.replace("40px", "56px").replace("background: #003366", "background: #b5481f");
  const tail = await editFiles(studio, first, { "site.css": tailCss });

  const [textChange, sizeChange] = await listChanges(first);
  expect(textChange).toMatchObject({ summary: "Paragraph reads “Clay and cake are included.”", paths: ["index.html"] });
  expect(sizeChange).toMatchObject({
    summary: "Headline is 48 px, was 40",
    location: { path: "site.css", line: 4 },
    pages: [{ path: "index.html" }, { path: "visit.html" }],
  });

  const { body: reverted } = await edit(first, { revert: [textChange.id, sizeChange.id] });
  expect(reverted.page_output).toBe(first.page_input);

  const [resize, recolor] = (await listChanges(tail)).map(({ id }) => ({ iterationId: tail.id, changeId: id }));
  const conflict = await edit(reverted, { apply: [resize] });
  expect(conflict.body.error).toEqual({
    code: "conflict",
    message: "“Headline is 56 px, was 48” cannot be added, because this card sets font-size of h1 to 40px.",
  });
  const { body: mixed } = await edit(reverted, { apply: [recolor] });
  expect(await readSiteFile(studio, mixed.page_output, "site.css")).toBe(tailCss.replace("56px", "40px"));
  expect((await edit(mixed, { revert: ["unknown"] })).status).toBe(400);

  const findLastCardId = async (selector) =>
    (await studio.get(`/iterations/${tail.id}/last-change?selector=${selector}`)).change?.iterationId;
  expect(await Promise.all([".button", "p", "b"].map(findLastCardId))).toEqual([tail.id, first.id, undefined]);
  expect(fixture.fake.calls).toEqual([]);
});
