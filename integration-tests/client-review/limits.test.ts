import sharp from "sharp";
import { expect, onTestFinished, test } from "vitest";
import { REVIEW_LIMITS } from "../../src/core/iteration/client-feedback";
import { createSiteChain, createSitePage, SITE_CSS } from "../cards/site-support";
import { editFiles } from "../iteration/site-support";
import { createIterationFixture } from "../iteration/support";

const fixture = createIterationFixture();

/** The real limits would take dozens of screenshots to reach. */
function setLimits(limits) {
  const previousLimits = { ...REVIEW_LIMITS };
  Object.assign(REVIEW_LIMITS, limits);
  onTestFinished(() => Object.assign(REVIEW_LIMITS, previousLimits));
}

const getReviewFile = async (chain, query = "") =>
  String(await fixture.studio.get(`/chains/${chain.id}/review-file?${query}`));
const listOmissions = (html) => html.match(/(?<=class="omissions">)[^<]+/g);

test("a file names the changed pages that exceed a limit, and `from` and `path` choose what it shows", async () => {
  const { studio } = fixture;
  const chain = await createSiteChain(studio, {
    "index.html": createSitePage("Welcome"),
    "menu.html": createSitePage("Menu"),
    "visit.html": createSitePage("Visit"),
    "terms.html": "<!doctype html><title>Terms</title><p>Plain",
    "css/site.css": SITE_CSS,
  });
  const card = await editFiles(studio, chain, { "css/site.css": `${SITE_CSS}h1 { font-size: 50px; }` });
  const laterCard = await editFiles(studio, card, { "index.html": createSitePage("Hello") });
  setLimits({ pageCount: 1 });
  const html = await getReviewFile(chain, `to=${card.id}&path=menu.html`);
  expect(listOmissions(html)).toEqual([
    "This file leaves out 2 changed pages: Home, Visit.",
    "This file leaves out 1 other page: Terms.",
  ]);
  expect(html).toContain('name="omitted-pages" content="3 2"');

  Object.assign(REVIEW_LIMITS, { pageCount: 12, imageBytes: 1 });
  const laterHtml = await getReviewFile(chain, `from=${card.id}&to=${laterCard.id}`);
  expect(listOmissions(laterHtml)).toEqual([expect.stringContaining("3 other pages")]);
  expect([laterHtml.includes("50 px"), html.includes("50 px")]).toEqual([false, true]);
});

test("a page with no viewport tag is shrunk as on a phone, with its comments, and a cut page says so", async () => {
  const box = "position: absolute; left: 700px; top: 500px; width: 100px; height: 100px; margin: 0; background: #f00";
  const chain = await createSiteChain(fixture.studio, {
    "index.html": `<!doctype html><title>Old</title><body style="height: 1500px">Text<p id="box" style="${box}">`,
  });
  setLimits({ pageHeight: 1_200 });
  const html = await getReviewFile(chain);
  expect(html.match(/id="after-0-\w+"(?=[^>]*data-note)/g)).toEqual(['id="after-0-desktop"']);
  const image = sharp(Buffer.from(/id="after-0-phone".*?base64,([^"]+)/.exec(html)[1], "base64"));
  const [x, y] = [750, 550].map((pagePixels) => Math.round((pagePixels * 390) / 980));
  const area = { left: x, top: y, width: 1, height: 1 };
  const [red, green] = await image.resize(390).extract(area).raw().toBuffer();
  expect(red - green).toBeGreaterThan(200);

  const { feedback } = await fixture.studio.post(`/chains/${chain.id}/feedback`, {
    ...{ format: "burnish-feedback", version: 1, chainId: chain.id, page: chain.original.page },
    ...{ name: "", approved: false, savedAt: "2027-01-01T10:00:00Z" },
    comments: [{ path: "index.html", device: "phone", x, y, text: "Less red" }],
  });
  expect(feedback.comments).toMatchObject([{ selector: "#box", width: "phone" }]);
});
