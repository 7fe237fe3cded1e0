import { zipSync } from "fflate";
import { createPreviewedNode } from "../iteration/support";
import { openPage } from "../support/browser";

export const SITE_CSS =
  "body { font: 18px sans-serif; }\na { display: inline-block; padding: 16px; }\n.note { color: #222; }\n";

/** Creates a page with no findings, which shares its header and stylesheet with the others. */
export function createSitePage(name, body = "") {
  return `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name} | Quay Coffee</title>
<link rel="stylesheet" href="/css/site.css">
</head>
<body>
<header><b>Quay Coffee</b> <a href="/">Start</a> <a href="/visit/" target="_blank">Visit</a></header>
<main>
<h1>${name}</h1>
${body}
</main>
</body>
</html>
`;
}

export const SITE_FILES = {
  "index.html": createSitePage("Welcome"),
  "visit/index.html": createSitePage("Find us", '<p class="note">On the north quay.</p>'),
  "css/site.css": SITE_CSS,
};

export async function uploadSite(studio, files = SITE_FILES) {
  const entries = Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]);
  return (await studio.upload("site.zip", zipSync(Object.fromEntries(entries)))).asset;
}

/** Creates a workflow that wires a site to an Iterate node, and returns the node's empty chain. */
export async function createSiteChain(studio, files = SITE_FILES) {
  return (await createPreviewedNode(studio, await uploadSite(studio, files))).chain;
}

export const getPageViewPath = ({ workflowId, id }, cardId = "original") =>
  `/w/${workflowId}/chains/${id}/cards/${cardId}`;
export const getLiveHeading = (page, name) => page.frameLocator("iframe").getByRole("heading", { name, exact: true });
export const getPageRow = (page, name) =>
  page.getByRole("navigation", { name: "Pages" }).getByRole("button", { name: new RegExp(`^${name}`) });

/** Opens the Original of a new chain in the page view. */
export async function openSite(studio, files = SITE_FILES, pageOptions = {}) {
  const chain = await createSiteChain(studio, files);
  const page = await openPage(studio.url + getPageViewPath(chain), pageOptions);
  await getLiveHeading(page).waitFor();
  return { page, chain, getChain: () => studio.get(`/chains/${chain.id}`) };
}
