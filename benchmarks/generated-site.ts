import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import sharp from "sharp";
import { INTER_FONT_PATH } from "../integration-tests/support/fonts";

const PAGE_NAMES = ["index", "about", "journal", "contact"];
const STYLESHEET_BYTES = 200_000;
const LIBRARY_BYTES = 90_000;
/** The pages use this many of the stylesheet's components, which is about 20 KB of rules. */
const USED_COMPONENT_COUNT = 36;
const PHOTO_COUNT = 8;

const TEXT =
  "Washed and dried on raised beds above the harbour. Stone fruit, cocoa and a long, clean finish, whether you brew it as filter or as espresso.";

/** Returns a JPEG with smooth shapes and fine grain, which compresses like a photograph. */
export async function createPhoto(seed, width, height) {
  const createNoise = (outputLength) => createHash("shake128", { outputLength }).update(String(seed)).digest();
  const shapes = sharp(createNoise(24 * 16 * 3), { raw: { width: 24, height: 16, channels: 3 } });
  const grain = await sharp(createNoise(256 * 256), { raw: { width: 256, height: 256, channels: 1 } })
    .ensureAlpha(0.12)
    .png()
    .toBuffer();
  return shapes
    .resize(width, height)
    .composite([{ input: grain, tile: true }])
    .jpeg({ quality: 80 })
    .toBuffer();
}

function repeatToLength(length, createItem) {
  let text = "";
  for (let index = 0; text.length < length; index++) text += createItem(index);
  return text;
}

function createComponentCss(index) {
  const name = `.component-${index}`;
  return `${name} {\n  padding: ${16 + (index % 3) * 4}px;\n  border: 1px solid #d8cfc0;\n  border-radius: 8px;\n  background-color: #fff;\n  transition: opacity 0.5s ease, transform 0.5s ease;\n}\n
${name} h3 {\n  margin: 0 0 0.5em;\n  font-size: 1.25em;\n  color: hsl(${index * 7} 50% 22%);\n}\n
${name} a {\n  display: inline-block;\n  padding: 0.5em 0;\n  color: #16352b;\n  transition: color 0.2s ease-in-out;\n}\n
${name} a:hover {\n  color: #7a3e12;\n}\n
@media screen and (max-width: 736px) {\n  ${name} {\n    padding: 12px;\n    font-size: 0.9em;\n  }\n}\n\n`;
}

/** Returns minified code that defines many functions and, like a DOM library, runs some of them as it loads. */
function createLibrary() {
  const methods = repeatToLength(
    LIBRARY_BYTES,
    (index) =>
      `L.m${index}=function(e,t){var n=document.createElement("div"),r=[].slice.call(e||[]);n.className="c${index}";return r.filter(function(e){return e!==t}).concat(n.matches(".c${index}")?${index}:0)};`,
  );
  return `var L={};${methods}Object.keys(L).forEach(function(e,t){t%4||L[e]([1,2],t)});`;
}

const MAIN_SCRIPT = `addEventListener("load", () => setTimeout(() => document.body.classList.remove("is-loading"), 100));
addEventListener("scroll", () => document.querySelector("nav").classList.toggle("is-scrolled", scrollY > 100));
`;
const REVEAL_SCRIPT = `const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) if (isIntersecting) target.classList.remove("is-hidden");
});
for (const article of document.querySelectorAll("article")) {
  article.classList.add("is-hidden");
  observer.observe(article);
}
`;

export function createStylesheet(hasEffects, byteCount = STYLESHEET_BYTES) {
  const baseCss = `@font-face {\n  font-family: Body;\n  font-weight: 100 900;\n  src: url(../fonts/body.woff2);\n}\n
@font-face {\n  font-family: Display;\n  src: url(../fonts/display.woff2);\n}\n
body {\n  margin: 0;\n  font: 16px/1.5 Body, sans-serif;\n  color: #2b2118;\n  background: ${hasEffects ? "url(../images/backdrop.jpg) center / cover fixed" : "#faf5ec"};\n}\n
nav {\n  position: fixed;\n  z-index: 1;\n  inset: 0 0 auto;\n  background: #16352b;\n  transition: background-color 0.3s;\n}\n
nav.is-scrolled {\n  background: #000;\n}\n
nav a {\n  display: inline-block;\n  padding: 12px;\n  color: #fff;\n}\n
header {\n  padding: 200px 24px;\n  color: #fff;\n  background: url(../images/hero.jpg) center / cover;\n  transition: opacity 1s;\n}\n
h1 {\n  font: 56px Display, sans-serif;\n}\n
.is-loading header,\n.is-hidden {\n  opacity: 0;\n}\n
main {\n  display: grid;\n  gap: 24px;\n  max-width: 1120px;\n  margin: auto;\n  padding: 24px;\n  grid-template-columns: repeat(auto-fill, minmax(320px, 1fr));\n}\n
img {\n  width: 100%;\n}\n\n`;
  return baseCss + repeatToLength(byteCount - baseCss.length, createComponentCss);
}

function createPage(name) {
  const links = PAGE_NAMES.map((pageName) => `<a href="${pageName}.html">${pageName}</a>`).join("\n");
  const articles = Array.from({ length: USED_COMPONENT_COUNT }, (_, index) => {
    const image = index < PHOTO_COUNT ? `<img src="images/photo-${index}.jpg" alt="Lot ${index}">` : "";
    return `<article class="component-${index}">${image}\n  <h3>Lot ${index}</h3>\n  <p>${TEXT}</p>\n  <a href="#lot-${index}">Order a bag</a>\n</article>`;
  });
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quay Coffee: ${name}</title>
<link rel="stylesheet" href="css/main.css">
</head>
<body class="is-loading">
<nav>${links}</nav>
<header><h1>Roasted on the quay: ${name}</h1></header>
<main>
${articles.join("\n")}
</main>
<script src="js/library.min.js"></script>
<script src="js/main.js"></script>
</body>
</html>
`;
}

/**
 * Returns the files of a four-page site with a 200 KB stylesheet, a 90 KB library, ten photos and two web fonts.
 * `hasEffects` adds a fixed background, and content that appears on scrolling.
 */
export async function createSiteFiles({ hasEffects }) {
  const photos = Array.from({ length: PHOTO_COUNT }, async (_, index) => [
    `images/photo-${index}.jpg`,
    await createPhoto(index, 840, 560),
  ]);
  const files = {
    ...Object.fromEntries(PAGE_NAMES.map((name) => [`${name}.html`, createPage(name)])),
    ...Object.fromEntries(await Promise.all(photos)),
    "images/hero.jpg": await createPhoto(100, 1920, 1080),
    "images/backdrop.jpg": await createPhoto(101, 1920, 1080),
    "fonts/body.woff2": readFileSync(INTER_FONT_PATH),
    "fonts/display.woff2": readFileSync(INTER_FONT_PATH.replace("normal", "italic")),
    "css/main.css": createStylesheet(hasEffects),
    "js/library.min.js": createLibrary(),
    "js/main.js": MAIN_SCRIPT + (hasEffects ? REVEAL_SCRIPT : ""),
  };
  return Object.fromEntries(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));
}
