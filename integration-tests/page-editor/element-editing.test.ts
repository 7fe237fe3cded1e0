import sharp from "sharp";
import { expect, test } from "vitest";
import { getButton } from "../cards/support";
import { createIterationFixture } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import {
  getFrame,
  getStyle,
  HOME_PAGE,
  openEditor,
  pickColor,
  SITE_CSS,
  selectElement,
  waitForSource,
} from "./support";

const fixture = createIterationFixture();

test("typing, links, images and the structure commands change only their own bytes", async () => {
  const { page, expectDraftFile } = await openEditor(fixture.studio);
  const frame = getFrame(page);
  await selectElement(page, ".intro b");
  await page.keyboard.press("End");
  await page.keyboard.type(" Cake & <jam> too.");
  await page.keyboard.press("Enter");
  await selectElement(page, "button");
  await page.keyboard.press("End");
  await page.keyboard.type(" it now");
  await page.keyboard.press("Escape");
  // A link covers this text, and a gradient is behind it.
  await selectElement(page, ".tile a");
  await page.keyboard.press("End");
  await page.keyboard.type("!");
  await page.getByText("≈21.0:1").waitFor();
  await page.keyboard.press("Enter");
  let html = HOME_PAGE.replace("included.", "included. Cake &amp; &lt;jam&gt; too.").replace(">Send<", ">Send it now<");
  html = html.replace("Glazes<", "Glazes!<");
  await expectDraftFile("index.html").toBe(html);

  await selectElement(page, "a[href='#gift']");
  await page.getByLabel("Link address").fill("gifts.html");
  await selectElement(page, "a[href='gifts.html']");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Alt+ArrowUp");
  await page.keyboard.press("ControlOrMeta+d");
  await expect.poll(() => frame.locator(".button").allTextContents()).toEqual(["Gift", "Gift", "Book", "Visit"]);
  await selectElement(page, ".button[href='visit.html']");
  await getButton(page, "Delete").click();
  const gift = '<a class="button" href="gifts.html">Gift</a>';
  html = html.replace(/<a class.*Visit<\/a>/s, [gift, gift, '<a class="button" href="#book">Book</a>'].join("\n    "));
  await expectDraftFile("index.html").toBe(html);

  await selectElement(page, "img");
  const chooserPromise = page.waitForEvent("filechooser");
  await getButton(page, "Replace image…").click();
  const buffer = await sharp({ create: { width: 31, height: 31, channels: 3, background: "teal" } })
    .png()
    .toBuffer();
  await (await chooserPromise).setFiles({ name: "vase.png", mimeType: "image/png", buffer });
  await expectDraftFile("index.html").toMatch(/<img src="[^"]*vase[^"]*\.png" alt="A pot"/);
  await waitForSource(page);
  expect(await frame.locator("img").evaluate((image) => image.naturalWidth)).toBe(31);
  await getButton(page, "Select the parent").click();
  await page.getByRole("heading", { level: 2, name: /^Box “Make a bowl/ }).waitFor();
});

test("a style edit applies to one element or its group, in a state, and up to a width", async () => {
  const { page, expectDraftFile, readDraftFile } = await openEditor(fixture.studio);
  const buttons = getFrame(page).locator(".button");
  await selectElement(page, "a[href='#book']");
  // The pointer is on the link, but Normal shows its colour at rest.
  await page.getByRole("button", { name: "Text colour: #ffffff 5.4:1" }).waitFor();
  await getButton(page, "All 3 like it").click();
  await page.getByText(/^Edits \.button in css\/site\.css:4, at all widths/).waitFor();
  await expectAccessible(page);

  await page.getByLabel("Corner radius").focus();
  for (const key of ["Shift+ArrowUp", "ArrowUp", "ArrowUp"]) await page.keyboard.press(key);
  const scrubber = await page.getByTitle("Padding left and right. Drag").boundingBox();
  await page.mouse.move(scrubber.x + 10, scrubber.y + 10);
  await page.mouse.down();
  await page.mouse.move(scrubber.x + 22, scrubber.y + 10, { steps: 3 });
  await expect.poll(() => getStyle(buttons.last(), "padding-left")).toBe("30px");
  await page.mouse.up();
  await getButton(page, "Hover").click();
  await page.getByRole("button", { name: "Text colour: #ffeedd" }).waitFor();
  await pickColor(page, "Text colour", "#cc6644");
  await page.getByRole("dialog").getByText("1.4:1 low").waitFor();
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expectDraftFile("css/site.css").toBe(
    SITE_CSS.replace("12px 24px; border-radius: 4px", "12px 30px; border-radius: 16px").replace("#ffeedd", "#cc6644"),
  );
  await page.getByText("3 edits").waitFor();

  await getButton(page, "Normal").click();
  await getButton(page, "This one").click();
  await page.getByLabel("Font weight").selectOption("Bold");
  await page.getByLabel("Font", { exact: true }).selectOption("Verdana");
  await getButton(page, "Align right").click();
  await page.getByRole("button", { name: /^Up to \d+ px/ }).click();
  await page.getByLabel("Font size", { exact: true }).fill("27");
  await expectDraftFile("css/site.css").toMatch(/@media \(max-width: 1280px\)[^}]*27px/);
  await waitForSource(page);
  const readStyles = (link) =>
    Promise.all(["font-weight", "font-family", "text-align", "font-size"].map((name) => getStyle(link, name)));
  expect(await readStyles(buttons.first())).toEqual(["700", "Verdana, sans-serif", "right", "27px"]);
  expect(await readStyles(buttons.last())).toEqual(["400", "Georgia, serif", "start", "18px"]);

  await getButton(page, "All widths").click();
  await getButton(page, "Focus").click();
  await page.getByRole("button", { name: "Background colour" }).click();
  // The bottom edge of the square is black.
  await page.locator(".react-colorful__saturation").dragTo(page.getByLabel("Hex value"));
  await expectDraftFile("css/site.css").toMatch(/:focus[^}]*#000/);
  await page.keyboard.press("Escape");
  await getButton(page, "Normal").click();
  await getButton(page, "Dark").click();
  await page.getByText(/in dark mode, at all widths/).waitFor();
  await page.getByLabel("Corner radius").fill("3");
  await expectDraftFile("css/site.css").toMatch(/prefers-color-scheme: dark[^}]*radius: 3px/);
  expect(await readDraftFile("css/site.css")).not.toContain("!important");
});

test("the Theme tab changes a value everywhere, and the code editor shares the draft", async () => {
  const { page, expectDraftFile } = await openEditor(fixture.studio);
  const note = getFrame(page).locator(".note");
  await selectElement(page, ".note");
  const scrollY = await note.evaluate(() => window.scrollY);
  await page.getByRole("tab", { name: "Theme" }).click();
  await pickColor(page, "Theme colour: #1f4a4d", "#112244");
  await expectDraftFile("css/site.css").toContain("#112244");
  // The picker stays open, and continues the same Undo step.
  await page.getByLabel("Hex value").fill("#113355");
  await page.keyboard.press("Escape");
  await page.getByLabel("Theme size 40px").press("ArrowDown");
  await page.getByLabel("Theme font Georgia").selectOption("Verdana");
  await expectDraftFile("css/site.css").toMatch(/Verdana.*font-size: 39px; color: #113355.*rgb\(17, 51, 85\)/s);
  await page.getByText("3 edits").waitFor();
  await waitForSource(page);
  await expectAccessible(page);
  expect(scrollY).toBeGreaterThan(500);
  expect(await note.evaluate(() => window.scrollY)).toBeCloseTo(scrollY, -2);
  expect(await note.getAttribute("style")).toBeNull();

  await page.getByRole("tab", { name: "Element" }).click();
  await getButton(page, "Show in the code").click();
  await expect.poll(() => page.evaluate(() => String(getSelection()))).toBe('<p class="note">North Quay</p>');
  await page.keyboard.insertText('<p class="note">South Quay</p>');
  await note.getByText("South Quay").waitFor();
  await expectAccessible(page);
  await selectElement(page, ".note");
  await page.keyboard.press("End");
  await page.keyboard.type(" 7");
  await page.locator(".cm-line", { hasText: "South Quay 7" }).waitFor();
  await page.keyboard.press("ControlOrMeta+z");
  await page.locator(".cm-line", { hasText: "South Quay</p>" }).waitFor();
});
