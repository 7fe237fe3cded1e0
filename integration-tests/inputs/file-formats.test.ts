import { strToU8, zipSync } from "fflate";
import { afterAll, expect, test } from "vitest";
import { openStudio } from "../support/studio";

const studio = await openStudio();
afterAll(() => studio.close());

const createZip = (files) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])));
const uploadPage = (name, content) => studio.call("POST", `/assets?as=page&name=${name}`, Buffer.from(content));
const MHTML =
  "From: <Saved by Blink>\r\nMIME-Version: 1.0\r\nContent-Type: multipart/related;\r\n\r\n--b\r\n\r\n<html><p class=3Da>";
const WORKFLOW = '{ "nodes": [], "edges": [] }';

test.each([
  ["saved.mhtml", MHTML, "MHTML"],
  ["renamed.html", MHTML, "MHTML"],
  ["readme.md", '<p align="center">Logo</p>\n\n# Notes', "Markdown"],
  ["notes.html", "# Notes\n\n- one", "plain text"],
  ["app.jsx", "export default () => <p>Hi</p>", "plain text"],
  ["index.php", "<?php echo 1 ?><p>Hi</p>", "PHP source"],
  ["workflow.html", WORKFLOW, "a Burnish workflow"],
  ["backup.zip", createZip({ "workflow.json": WORKFLOW, "assets/a.html": "<p>Hi</p>" }), "a Burnish workflow"],
  ["brief.zip", createZip({ "[Content_Types].xml": "", "word/media/a.svg": "<svg></svg>" }), "Word"],
])("%s is rejected as a page, with its format named", async (name, content, expected) => {
  const { status, body } = await uploadPage(name, content);
  expect([status, body.error?.message]).toEqual([400, expect.stringContaining(expected)]);
});

test.each([
  ["page.txt", "<!doctype html><p>Hi</p>"],
  ["page.zip", "<!doctype html><p>Hi</p>"],
  ["fragment", "<p>Hi</p>"],
  ["site.zip", createZip({ "index.html": "<p>Hi</p>", "workflow.json": WORKFLOW })],
])("%s is read as a page by its content", async (name, content) => {
  const { body } = await uploadPage(name, content);
  expect(String(await studio.get(`/assets/${body.asset}`))).toContain("<p>Hi</p>");
});
