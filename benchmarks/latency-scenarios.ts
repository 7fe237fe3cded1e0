import { randomBytes } from "node:crypto";
import { zipSync } from "fflate";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { launchBrowser } from "./browser";
import { createShopPage } from "./fixture";
import { createPhoto, createSiteFiles, createStylesheet } from "./generated-site";

const createArray = (count, createItem) => Array.from({ length: count }, (_, index) => createItem(index));
const createEditBlock = (search, replacement) => `<<<<<<< SEARCH\n${search}\n=======\n${replacement}\n>>>>>>> REPLACE`;
const editFiles = (studio, card, files) => studio.post(`/iterations/${card.id}/edit?wait=true`, { files });

/**
 * Each scenario prepares its input at `scale`, which is 1 for the usual size and 10 for the size in its name, and
 * passes each request to `measureAction`. `iteratePage` makes the first card of an asset from a reply.
 */
export const SCENARIOS = {
  async "a zip of 100 MB and 3,000 files"({ studio, measureAction }, scale) {
    const files = Object.fromEntries([
      ["index.html", Buffer.from(createShopPage(16_000))],
      ...createArray(100 * scale, (index) => [`photos/${index}.jpg`, [randomBytes(90_000), { level: 0 }]]),
      ...createArray(200 * scale, (index) => [
        `js/${index}.js`,
        Buffer.from(`// ${randomBytes(4_000).toString("hex")}`),
      ]),
    ]);
    const zip = zipSync(files, { level: 1 });
    const { asset } = await measureAction("import", () => studio.upload("site.zip", zip));
    await measureAction("export as a zip", () => studio.get(`/assets/${asset}/export?format=zip`));
    const { asset: base } = await studio.upload("page.html", createShopPage(4_000));
    await measureAction("export as a patch", () => studio.get(`/assets/${asset}/export?format=patch&base=${base}`));
  },

  async "a page of 20 MB"({ studio, measureAction, iteratePage }, scale) {
    const photos = await Promise.all(createArray(4 * scale, (index) => createPhoto(index, 1_700, 1_130)));
    const tags = photos.map(
      (photo) => `<img alt="Beans" width="120" src="data:image/jpeg;base64,${photo.toString("base64")}">`,
    );
    const html = createShopPage(16_000, { extraHtml: tags.join("\n") });
    const { asset } = await measureAction("import", () => studio.upload("page.html", html));
    const card = await measureAction("step", () => iteratePage(asset, createEditBlock("Edition A0", "Edition A1")));
    await measureAction("list the changes", () => studio.get(`/iterations/${card.id}/changes`));
    const patches = [{ type: "text", selector: "footer", text: "Open daily" }];
    await measureAction("patch", () => studio.post(`/assets/${asset}/patch`, { patches }));
    const exportUrl = `/assets/${card.page_output}/export`;
    await measureAction("export as a zip", () => studio.get(`${exportUrl}?format=zip`));
    await measureAction("export as a patch", () => studio.get(`${exportUrl}?format=patch&base=${asset}`));
  },

  async "a stylesheet of 2 MB"({ studio, measureAction, iteratePage }, scale) {
    const css = createStylesheet(false, 200_000 * scale);
    const zip = zipSync({ ...(await createSiteFiles({ hasEffects: false })), "css/main.css": Buffer.from(css) });
    const { asset } = await measureAction("import", () => studio.upload("site.zip", zip));
    const reply = `css/main.css\n${createEditBlock("font: 56px Display", "font: 64px Display")}`;
    const parent = await measureAction("step", () => iteratePage(asset, reply));
    await measureAction("theme", () => studio.get(`/assets/${asset}/theme`));
    const applyPatch = (patch) => studio.post(`/assets/${asset}/patch`, { patches: [patch] });
    await measureAction("style patch", () =>
      applyPatch({ type: "style", selector: "h1", property: "color", value: "#fed", scope: "rule" }),
    );
    await measureAction("color patch", () => applyPatch({ type: "color", from: "#16352b", to: "#102040" }));
    const card = await measureAction("edit every rule", () =>
      editFiles(studio, parent, { "css/main.css": css.replaceAll("#16352b", "#102040") }),
    );
    await measureAction("list the changes", () => studio.get(`/iterations/${card.id}/changes`));
    const exportUrl = `/assets/${card.page_output}/export`;
    await measureAction("export as a patch", () => studio.get(`${exportUrl}?format=patch&base=${asset}`));
    await measureAction("export as one file", () => studio.get(`${exportUrl}?format=html`));
  },

  async "a site of 200 pages"({ studio, measureAction, iteratePage }, scale) {
    const html = createShopPage(6_000).replace("</head>", '<link rel="stylesheet" href="site.css"></head>');
    const pages = createArray(20 * scale, (index) => [
      `${index || "index"}.html`,
      Buffer.from(html.replace("Edition B0", `Page ${index}`)),
    ]);
    const zip = zipSync({ ...Object.fromEntries(pages), "site.css": Buffer.from(createStylesheet(false)) });
    const { asset } = await measureAction("import", () => studio.upload("site.zip", zip));
    const reply = `index.html\n${createEditBlock("<footer>", "<footer><hr>")}\n\nsite.css\n${createEditBlock("56px", "40px")}`;
    const parent = await measureAction("step", () => iteratePage(asset, reply));
    await measureAction("estimate all pages", () => studio.get(`/iterations/${parent.id}/all-pages-estimate`));
    const card = await measureAction("apply to all pages", () =>
      studio.post(`/iterations/${parent.id}/iterate?wait=true`, { allPages: true }),
    );
    await measureAction("list the changes", () => studio.get(`/iterations/${card.id}/changes`));
    await measureAction("review file", () => studio.get(`/chains/${card.chain_id}/review-file`));
  },

  async "a page of 160 KB"({ studio, measureAction }, scale) {
    const { asset } = await studio.upload("page.html", createShopPage(16_000 * scale));
    await measureAction("audit", () => studio.post(`/assets/${asset}/audit?wait=true`, {}));
  },

  async "a PDF guide of 200 pages"({ studio, measureAction }, scale) {
    const browser = await launchBrowser();
    const page = await browser.newPage();
    const createSwatch = (index) => `<p>Tint ${index % 9}: #${(0x163520 + (index % 9)).toString(16)}</p>`;
    const section = `<h1 style="break-before: page">Colours</h1>${createArray(24, createSwatch).join("")}`;
    await page.setContent(section.repeat(20 * scale));
    const pdf = await page.pdf();
    await browser.close();
    await measureAction("read", () => studio.post("/brand-kits/read?name=guide.pdf", pdf));
  },

  async "a workflow of 2,000 nodes"({ studio, measureAction }, scale) {
    const nodes = createArray(200 * scale, (index) => [`n${index}`, ["compose", { template: `Note ${index}` }]]);
    const wires = nodes.flatMap(([id], index) => (index % 20 ? `n${index - 1} > ${id}` : []));
    const file = buildWorkflowFile(Object.fromEntries(nodes), ...wires);
    const url = `/workflows/${(await measureAction("create", () => studio.post("/workflows", file))).id}`;
    const { revision, name, nodes: storedNodes, edges } = await measureAction("open", () => studio.get(url));
    await measureAction("save", () => studio.put(url, { revision, name: `${name} 2`, nodes: storedNodes, edges }));
    await measureAction("estimate", () => studio.get(`${url}/estimate`));
    await measureAction("run", () => studio.post(`${url}/runs?wait=true`));
    await measureAction("read the results", () => studio.get(`${url}/results`));
    await measureAction("duplicate", () => studio.post(`${url}/duplicate`, {}));
  },
};
