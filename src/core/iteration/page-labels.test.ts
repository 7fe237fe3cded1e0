import { expect, test } from "vitest";
import { getPageLabels } from "./page-labels";

const listLabels = (titlesByPath) => [
  ...getPageLabels(Object.entries(titlesByPath).map(([path, title]) => ({ path, title }))).values(),
];

test("a page's label omits the site name that other titles share", () => {
  const titlesByPath = { "index.html": "Lowtide", "a.html": "Classes | Lowtide", "b.html": "Lowtide – Walk-in days" };
  expect(listLabels(titlesByPath)).toEqual(["Home", "Classes", "Walk-in days"]);
});

test("a page whose title is empty or repeated is labeled by its file", () => {
  const titlesByPath = { "gift-cards.html": "Template", "visit/index.html": "Template", "faq.htm": "" };
  expect(listLabels(titlesByPath)).toEqual(["Gift cards", "Visit", "Faq"]);
});

test("the home page keeps its label when only its title has the site's new name", () => {
  const titlesByPath = { "index.html": "Tidewater", "about.html": "Template", "store.html": "Template" };
  expect(listLabels(titlesByPath)).toEqual(["Home", "About", "Store"]);
});
