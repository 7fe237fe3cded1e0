import { strToU8, zipSync } from "fflate";
import { vi } from "vitest";
import { createWorkflowClient } from "../engine/support";
import { buildWorkflowFile } from "../support/build-workflow";

export const SITE_CSS = "h1 { color: #123456; }\n.post { color: #222222; }\n";

export function createSitePage(title, { root = "", body = "", footer = "<p>Open daily</p>" } = {}) {
  return `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} &amp; <more></title>
<link rel="stylesheet" href="${root}css/site.css">
</head>
<body>
<main><h1>${title}</h1>${body}</main>
<footer>${footer}</footer>
</body>
</html>
`;
}

export const SITE_FILES = {
  "index.html": createSitePage("Home"),
  "about.html": createSitePage("About"),
  "blog/post.html": createSitePage("Post", { root: "../", body: '<p class="post">Beans are roasted on the quay.</p>' }),
  "css/site.css": SITE_CSS,
};

/** Uploads `files` as a site, and returns its asset id. */
export async function uploadSite(studio, files = SITE_FILES) {
  const entries = Object.entries(files).map(([path, text]) => [path, strToU8(text)]);
  return (await studio.upload("site.zip", zipSync(Object.fromEntries(entries)))).asset;
}

/** Returns the empty chain of a new workflow whose Iterate node `it` has `data` and is wired to the site `asset`. */
export async function createSiteChain(studio, asset, data = {}) {
  const file = buildWorkflowFile({ page: ["input-page", { asset }], it: ["iterate", data] }, "page > it.page");
  const workflow = createWorkflowClient(studio, await studio.post("/workflows", file));
  await workflow.preview();
  return (await studio.get(`${workflow.url}/chains`))[0];
}

/** `parent` is a card, or a chain for its Original. */
export function editFiles(studio, parent, files, path = undefined) {
  const collection = "chain_id" in parent ? "iterations" : "chains";
  return studio.post(`/${collection}/${parent.id}/edit?wait=true`, { files, path });
}

export async function readSiteFile(studio, asset, path) {
  const file = (await studio.get(`/assets/${asset}/files`)).find((entry) => entry.path === path);
  return String(await studio.services.assets.read(file.asset));
}

/** Returns a function that lists the page path of each `capture` job that starts from now on. A card's own page is rendered in its job. */
export function recordRenderedPaths(studio) {
  const spy = vi.spyOn(studio.services.jobs, "start");
  spy.mockClear();
  return () => {
    const jobs = new Set(spy.mock.results.map(({ value }) => value).filter((job) => job?.options?.type === "capture"));
    return [...jobs].map(({ options }) => options.lockKey.split(" ").at(-1)).sort();
  };
}
