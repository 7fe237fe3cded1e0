// Observes a site in plain Playwright before and after an edit, for patches.ts.
import { startStaticServer } from "./static-site";

/** Pages commonly end their entrance from a short timer after `load`. */
const SETTLE_MS = 200;
const NO_MOTION_CSS =
  "*, ::before, ::after { transition: none !important; animation-duration: 0s !important; animation-delay: 0s !important; scroll-behavior: auto !important }";
// tsx wraps named functions in a `__name` helper. `readText` gives an element's text as a visitor reads it.
const PAGE_HELPERS = `globalThis.__name = (fn) => fn;
globalThis.readText = (element) => {
  const readNode = (node) => node.nodeType === 3 ? node.data.replace(/[ \\t\\r\\n]+/g, " ")
    : node.localName === "br" ? "\\n"
    : /^(script|style|noscript|svg)$/.test(node.localName) ? "" : [...node.childNodes].map(readNode).join("");
  return readNode(element).replace(/ +/g, " ").replace(/ ?\\n ?/g, "\\n").replace(/^ | $/g, "");
};`;

let servedFiles = {};
const server = await startStaticServer(new Proxy({}, { get: (_, path) => servedFiles[path] }));
export const closeStaticServer = server.close;

/** Returns how long the load took, in milliseconds. */
export async function openSitePage(page, files, path, width) {
  servedFiles = files;
  await page.mouse.move(-1, -1);
  await page.setViewportSize({ width, height: 800 });
  const startedAt = performance.now();
  await page.goto(server.url + path);
  const loadMs = performance.now() - startedAt;
  await page.addStyleTag({ content: NO_MOTION_CSS });
  await page.evaluate(PAGE_HELPERS);
  await page.waitForTimeout(SETTLE_MS);
  return loadMs;
}

/** Chooses among all visible elements, including those that scripts made. A text edit needs one with its own text. */
export function chooseTarget(page, type, index) {
  return page.evaluate(
    ([type, index]) => {
      const hasOwnText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
      const candidates = [...document.querySelectorAll("body *")].filter((element) => {
        const { width, height } = element.getBoundingClientRect();
        const isVisible = width > 1 && height > 1 && element.checkVisibility({ visibilityProperty: true });
        const isText = hasOwnText(element) && !getComputedStyle(element).whiteSpace.startsWith("pre");
        return isVisible && (type === "style" || isText);
      });
      const target = candidates[index % candidates.length];
      if (!target) return undefined;
      const steps = [];
      for (let node = target; node !== document.body; node = node.parentElement)
        steps.unshift(`${node.localName}:nth-child(${[...node.parentElement.children].indexOf(node) + 1})`);
      const { x, y, width, height } = target.getBoundingClientRect();
      const isHoverable = target.contains(document.elementFromPoint(x + width / 2, y + height / 2));
      return { selector: ["body", ...steps].join(" > "), text: readText(target), isHoverable };
    },
    [type, index],
  );
}

/** Reads `property`, or else the text, of `target` and of every element outside it. */
function readElements(page, target, property) {
  return page.evaluate(
    ([target, property]) => {
      const readOwnText = (element) => [...element.childNodes].map((node) => node.data ?? "").join("");
      const readValue = (element) =>
        property ? String(element.computedStyleMap().getAll(property)) : readOwnText(element);
      const others = [...document.querySelectorAll("body, body *")].filter((element) => !target?.contains(element));
      return { value: target && (property ? readValue(target) : readText(target)), others: others.map(readValue) };
    },
    [target, property],
  );
}

/** Observes the loaded page at each of `widths`, under the mouse for a hover patch, and the page at `otherPath`. */
export async function observePage(page, files, { type, selector, property, state, scope }, widths, otherPath) {
  const target = await page.$(selector);
  const observation = { views: [await readElements(page, target, property)] };
  if (type === "text") return observation;
  if (state === "hover") {
    // The edit can resize the element under the mouse, so the mouse enters at several points until it stays inside.
    for (const fraction of [0.5, 0.1, 0.9]) {
      await target.scrollIntoViewIfNeeded();
      const { x, y, width, height } = await target.boundingBox();
      await page.mouse.move(x + width * fraction, y + height * fraction);
      observation.hoverValue = (await readElements(page, target, property)).value;
      if (await target.evaluate((element) => element.matches(":hover"))) break;
    }
    await page.mouse.move(-1, -1);
  }
  await page.setViewportSize({ width: widths[1], height: 800 });
  await page.waitForTimeout(SETTLE_MS / 2);
  observation.views.push(await readElements(page, target, property));
  if (scope !== "element" || !otherPath) return observation;
  await openSitePage(page, files, otherPath, widths[0]);
  return { ...observation, otherPath, otherPage: await readElements(page, null, property) };
}

/** Returns what is wrong with the page after `patch`, or undefined if it shows as requested. */
export function findDefect(patch, widths, before, after) {
  // A script can copy the edited text, as into a menu for phones. That copy is expected to follow.
  const isCopy = (value) => patch.type === "text" && value.trim() !== "" && value.trim() === before.views[0].value;
  const countChanges = (a, b) =>
    a.others.filter(
      (value, index) => value !== b.others[index] && !(isCopy(value) && b.others[index]?.trim() === patch.text),
    ).length;
  const expectedValue = patch.value ?? patch.text.replace(/ ?\n ?/g, "\n");
  if (patch.state === "hover" && after.hoverValue !== expectedValue) return `on hover it shows ${after.hoverValue}`;
  for (const [index, view] of after.views.entries()) {
    const [width, oldView] = [widths[index], before.views[index]];
    const isChanged = width <= (patch.maxWidth ?? width) && patch.state !== "hover";
    if (view.value !== (isChanged ? expectedValue : oldView.value)) return `at ${width} px it shows ${view.value}`;
    const changeCount = isChanged && patch.scope === "rule" ? 0 : countChanges(oldView, view);
    if (changeCount > 0) return `at ${width} px ${changeCount} other elements changed`;
  }
  if (before.otherPage && countChanges(before.otherPage, after.otherPage) > 0) return `${before.otherPath} changed`;
  return undefined;
}
