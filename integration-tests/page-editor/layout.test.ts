import sharp from "sharp";
import { expect, test } from "vitest";
import { getButton } from "../cards/support";
import { createIterationFixture } from "../iteration/support";
import { expectAccessible } from "../support/axe";
import { openPage } from "../support/browser";
import { buildWorkflowFile } from "../support/build-workflow";
import { waitForCanvas } from "../support/canvas";
import { getFrame, getStyle, selectElement, waitForSource } from "./support";

const fixture = createIterationFixture();

const LAYOUT = `<!doctype html>
<html lang="en">
<title>{{title}}</title>
<style>
  body { margin: 0; width: 600px; height: 315px; background: {{colour ?? #ffffff}}; }
  h1 { font-size: 40px; color: #000000; }
</style>
<h1>{{title}}</h1>
<p>Some topic</p>
<img src="data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg'/%3E" alt="" width="90" height="90">
</html>
`;

test("a layout is edited with a row shown, and saving it is one undoable edit", async () => {
  const { studio } = fixture;
  const photo = await sharp({ create: { width: 33, height: 33, channels: 3, background: "teal" } })
    .png()
    .toBuffer();
  const items = [
    { title: "First bowl", topic: "Throwing", ink: "#112233", photo: "bowl.png" },
    { title: "Seaweed ash", topic: "Glazes", ink: "#332211", photo: "bowl.png" },
  ];
  const nodes = {
    layout: ["input-page", { asset: (await studio.upload("card.html", LAYOUT)).asset }],
    photo: ["input-image", { assets: [{ asset: (await studio.upload("bowl.png", photo)).asset, name: "bowl.png" }] }],
    rows: ["input-list", { items }],
    fan: ["fanout"],
    fill: ["fill"],
  };
  const wires = ["layout > fill.page", "photo > fill.images", "rows > fan", "fan.each > fill.input"];
  const { id } = await studio.post("/workflows", buildWorkflowFile(nodes, ...wires));
  async function readLayout() {
    const { asset } = (await studio.get(`/workflows/${id}`)).nodes[0].data;
    return (await fetch(`${studio.url}/api/assets/${asset.asset ?? asset}/text`)).text();
  }
  const page = await openPage(`${studio.url}/w/${id}`);
  await waitForCanvas(page);
  await page.locator(".react-flow__node[data-id=fill]").click();
  await getButton(page, "Edit the layout").click();
  const frame = getFrame(page);
  await frame.getByText("First bowl").waitFor();
  await expect.poll(() => frame.locator("body").evaluate(() => [innerWidth, innerHeight])).toEqual([600, 315]);

  await selectElement(page, "h1");
  await expect.poll(() => page.getByRole("textbox", { name: "Text", exact: true }).inputValue()).toBe("{{title}}");
  await page.getByLabel("Font size", { exact: true }).fill("32");
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Text colour" }).click();
  await getButton(page, "ink").click();
  await selectElement(page, "p");
  await page.getByLabel("Column of the text").selectOption("topic");
  await selectElement(page, "img");
  await page.getByLabel("Column of the image").selectOption("photo");
  await expect
    .poll(() =>
      frame
        .locator("img")
        .evaluate((image) => image.naturalWidth)
        .catch(() => 0),
    )
    .toBe(33);
  await page.getByLabel("Row", { exact: true }).selectOption({ index: 1 });
  await frame.getByText("Glazes").waitFor();
  await waitForSource(page);
  expect(await getStyle(frame.locator("h1"), "color")).toBe("rgb(51, 34, 17)");
  await expectAccessible(page);

  await getButton(page, "Save the layout").click();
  const expected = LAYOUT.replace("40px; color: #000000", "32px; color: {{ink}}")
    .replace("Some topic", "{{topic}}")
    .replace(/src=".*?"/, 'src="{{photo}}"');
  await expect.poll(readLayout).toBe(expected);
  await page.keyboard.press("ControlOrMeta+z");
  await expect.poll(readLayout).toBe(LAYOUT);
});
