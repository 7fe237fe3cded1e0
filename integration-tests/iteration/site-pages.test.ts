import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_AUTOMATIC_PAGE_CHECKS } from "../../src/core/iteration/pages";
import {
  createSiteChain,
  createSitePage,
  editFiles,
  recordRenderedPaths,
  SITE_CSS,
  SITE_FILES,
  uploadSite,
} from "./site-support";
import { createEditBlock, createIterationFixture, createReplyScript, isReviewCall } from "./support";

const fixture = createIterationFixture();
const listPages = async (card, query = "") =>
  Object.fromEntries(
    (await fixture.studio.get(`/iterations/${card.id}/pages${query}`)).map((page) => [page.path, page]),
  );

test("a chain starts on one page of a site and continues on another, which is compared with itself", async () => {
  const { studio, fake } = fixture;
  const tinyTextPost = SITE_FILES["blog/post.html"].replace('class="post"', 'style="font-size: 9px"');
  const page = await uploadSite(studio, { ...SITE_FILES, "blog/post.html": tinyTextPost });
  const code = `Tighter.\n\n${createEditBlock("<h1>", '<h1 style="margin: 0">')}`;
  fake.setScript(createReplyScript({ code }));
  const root = await studio.post("/chains?wait=true", { page, path: "about.html" });
  expect(root).toMatchObject({ page_input: page, path: "about.html", html_input: SITE_FILES["about.html"] });
  expect(root.artifacts.changed_files).toEqual(["about.html"]);

  const card = await fixture.iterate(root, {}, { path: "blog/post.html" });
  expect(card).toMatchObject({ page_input: root.page_output, path: "blog/post.html", html_input: tinyTextPost });
  expect(card.artifacts).toMatchObject({ changed_files: ["blog/post.html"], new_findings: [], warnings: [] });
  expect(card.artifacts.output_capture.findings.map(({ kind }) => kind)).toContain("tiny-text");
  expect(fake.calls.filter(isReviewCall)).toHaveLength(2);

  // The review of blog/post.html that the step made belongs to that page, and not to the page that `root` is on.
  expect((await fixture.getChain(root)).iterations[0].review).toBeNull();
  const { review, capture } = await studio.get(`/iterations/${root.id}/page?path=blog/post.html`);
  expect([review.score, capture]).toEqual([60, card.artifacts.input_capture]);

  rmSync(studio.services.assets.getPath(capture.desktop.asset));
  await studio.get(`/assets/${capture.desktop.asset}`);
  expect(studio.services.assets.has(capture.desktop.asset)).toBe(true);
});

test("an unusable page, path or edit is refused before any call, and leaves no failure", async () => {
  const { studio } = fixture;
  const page = await uploadSite(studio);
  const chain = await createSiteChain(studio, page, { path: "about.html" });
  expect(chain.original.path).toBe("about.html");
  for (const [url, body, expectedMessage] of [
    ["/chains", { page, path: "abuot.html" }, "about.html"],
    ["/chains", { page, html: "<p>Hello</p>" }, "only one"],
    [`/chains/${chain.id}/iterate`, { path: "css/site.css" }, "no page"],
    [`/chains/${chain.id}/iterate`, { allPages: true }, "Make a card first"],
    [`/chains/${chain.id}/edit`, { files: {} }, "at least one file"],
    [`/chains/${chain.id}/edit`, { files: { "../site.css": "" } }, "inside the site"],
    [`/chains/${chain.id}/edit`, { files: { "about.html": " " } }, "empty"],
  ]) {
    const { status, body: response } = await studio.call("POST", url, body);
    expect([status, response.error.message]).toEqual([400, expect.stringContaining(expectedMessage)]);
  }
  expect([(await studio.get(`/chains/${chain.id}`)).failure, fixture.fake.calls]).toEqual([null, []]);
});

test("a node that names no page of its site makes no card", async () => {
  const { studio, fake } = fixture;
  const chain = await createSiteChain(studio, await uploadSite(studio), { path: "abuot.html" });
  await expect(studio.post(`/chains/${chain.id}/iterate?wait=true`)).rejects.toThrow("no page “abuot.html”");
  expect(fake.calls).toEqual([]);
});

test("an edit to shared CSS checks only the pages that it affects, also after a restart", async () => {
  const { studio } = fixture;
  const chain = await createSiteChain(studio, await uploadSite(studio));
  const card = await editFiles(studio, chain, { "css/site.css": SITE_CSS.replace("color: #222222", "font-size: 9px") });
  expect(card.artifacts.changed_files).toEqual(["css/site.css"]);
  await studio.restart();
  const listRenderedPaths = recordRenderedPaths(studio);
  await expect
    .poll(async () => (await fixture.getChain(card)).iterations[0].affectedPages, { timeout: 30_000 })
    .toEqual([{ path: "blog/post.html", status: "checked", newProblemCount: 1 }]);
  expect(await listPages(card)).toMatchObject({
    "about.html": { title: "About & <more>", changed: false, check: { status: "unchecked" } },
    "blog/post.html": { changed: true, check: { newFindings: [{ kind: "tiny-text" }], inheritedFindingCount: 0 } },
  });

  // The next card changes neither page, so one keeps its problem and neither is rendered again.
  const nextCard = await editFiles(studio, card, { "index.html": createSitePage("Start") });
  expect((await listPages(nextCard, "?wait=true"))["blog/post.html"]).toMatchObject({
    changed: false,
    changedBy: card.id,
    check: { newFindings: [{ kind: "tiny-text" }] },
  });
  for (const { id } of [nextCard, card])
    for (const path of ["about.html", "blog/post.html"]) await studio.get(`/iterations/${id}/page?path=${path}`);
  expect(listRenderedPaths()).toEqual(["about.html", "blog/post.html", "blog/post.html"]);

  const hidingCard = await editFiles(studio, nextCard, { "css/site.css": `${SITE_CSS}.post { display: none; }\n` });
  expect((await listPages(hidingCard, "?wait=true"))["blog/post.html"].check).toMatchObject({
    newFindings: [],
    newlyHiddenTexts: ["Beans are roasted on the quay."],
  });
});

test("a check that cannot run is listed as failed, and finds a blank page when it is repeated", async () => {
  const { studio } = fixture;
  const { assets } = studio.services;
  const aboutHtml = createSitePage("Lost");
  const chain = await createSiteChain(studio, await uploadSite(studio, { ...SITE_FILES, "about.html": aboutHtml }));
  rmSync(assets.getPath(await assets.putPage(aboutHtml)));
  const card = await editFiles(studio, chain, { "css/site.css": "body { display: none; }" });
  const { check } = (await listPages(card, "?wait=true"))["about.html"];
  expect(check).toMatchObject({ status: "failed", error: expect.stringContaining("about.html") });

  await assets.putPage(aboutHtml);
  const pages = await studio.post(`/iterations/${card.id}/pages/check?wait=true`, {});
  expect(pages.map((page) => page.check)).toMatchObject(Array(3).fill({ status: "checked", becameBlank: true }));
});

test("a page of a large site is rendered only when it is needed, and is never listed as checked before", async () => {
  const { studio } = fixture;
  const pages = Array.from({ length: 200 }, (_, index) => [`p${index}.html`, createSitePage(`Page ${index}`)]);
  const listRenderedPaths = recordRenderedPaths(studio);
  const chain = await createSiteChain(
    studio,
    await uploadSite(studio, { ...SITE_FILES, ...Object.fromEntries(pages) }),
  );
  const statuses = (await studio.get(`/chains/${chain.id}/pages`)).map(({ check }) => check.status);
  expect(statuses).toEqual(["checked", ...Array(202).fill("unchecked")]);
  expect(listRenderedPaths()).toEqual(["index.html"]);

  const card = await editFiles(studio, chain, { "css/site.css": SITE_CSS.replace("#123456", "#654321") });
  const listPathsWith = async (status) =>
    Object.values(await listPages(card)).flatMap(({ path, check }) => (check.status === status ? path : []));
  await expect
    .poll(() => listPathsWith("unchecked"), { timeout: 30_000 })
    .toHaveLength(202 - MAX_AUTOMATIC_PAGE_CHECKS);
  await studio.post(`/iterations/${card.id}/pages/check`, { paths: ["p99.html"] });
  expect(await listPathsWith("checking")).toContain("p99.html");
  // A workflow in the trash is not checked any further.
  await studio.call("DELETE", `/workflows/${chain.workflowId}`);
});

test("in Auto, a card that hides another page's content cannot win", async () => {
  const { studio, fake } = fixture;
  const chain = await createSiteChain(studio, await uploadSite(studio));
  const edit = createEditBlock("h1 { color: #123456; }", "h1 { color: #123456; }\nmain > p { display: none; }");
  fake.setScript(createReplyScript({ code: `Calmer.\n\ncss/site.css\n${edit}` }));
  await studio.post(`/chains/${chain.id}/auto?wait=true`, { rounds: 1 });
  const [{ verdict }] = await studio.get(`/chains/${chain.id}/cards`);
  expect(verdict).toMatchObject({ won: false, reason: expect.stringContaining("blog/post.html") });
});
