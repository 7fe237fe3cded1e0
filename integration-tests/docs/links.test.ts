import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const DOCS_PATHS = readdirSync("docs", { recursive: true }).map((path) => join("docs", path));
const PAGE_PATHS = [
  "README.md",
  "CONTRIBUTING.md",
  "CHANGELOG.md",
  ...DOCS_PATHS.filter((path) => path.endsWith(".md")),
];

const readWithoutCodeBlocks = (path) => readFileSync(path, "utf8").replace(/```.*?```/gs, "");

/** Returns the anchors that GitHub generates for the headings of `path`. */
function listAnchors(path) {
  return [...readWithoutCodeBlocks(path).matchAll(/^#+ (.+)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

const LINKS = PAGE_PATHS.flatMap((pagePath) =>
  [...readWithoutCodeBlocks(pagePath).matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    pagePath,
    targetPath: path ? join(dirname(pagePath), path) : pagePath,
    anchor,
  })),
);

test("every relative link, anchor and image in the manual resolves", () => {
  const brokenLinks = LINKS.filter(
    ({ targetPath, anchor }) => !existsSync(targetPath) || (anchor && !listAnchors(targetPath).includes(anchor)),
  );
  expect(brokenLinks).toEqual([]);
});

test("the index lists every page, and every image is shown on a page", () => {
  const indexPath = join("docs", "README.md");
  const isReferenced = (path) =>
    LINKS.some(({ pagePath, targetPath }) => targetPath === path && (pagePath === indexPath || !path.endsWith(".md")));
  expect(DOCS_PATHS.filter((path) => /\.(md|webp)$/.test(path) && path !== indexPath && !isReferenced(path))).toEqual(
    [],
  );
});
