import { once } from "node:events";
import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { MODELS } from "../fake-models";
import { createEditBlock, createReplyScript } from "../iteration/support";
import { applyPatch, readTree, writeTree } from "../sites/support";
import { createCommandFixture } from "./support";

const { createProject, fake } = await createCommandFixture();

const LOW_CONTRAST_HTML =
  '<!doctype html><html lang="en"><title>Menu</title><link rel="stylesheet" href="style.css"><h1>Café menu</h1>';

test("without an API key, the built-in models fix a page from a directory and write it to --out", async () => {
  const { startCli, cwd } = createProject({
    "site/index.html": LOW_CONTRAST_HTML,
    "site/style.css": "h1 { color: #eee }",
  });
  const args = ["iterate", "site", "--goal", "Readable", "--out", "better.html", "--json"];
  const { code, stdout } = await startCli(args, { env: {} }).completion;
  const { artifacts, settings } = JSON.parse(stdout);

  expect([code, settings.code_model]).toEqual([0, "builtin:fix"]);
  expect([artifacts.vision_output, artifacts.summary]).toEqual(Array(2).fill(expect.stringContaining("contrast")));
  expect(readFileSync(join(cwd, "better.html"), "utf8")).toContain("Café menu");
});

test("without an input page, the model named by --code-model writes a page to stdout", async () => {
  fake.setScript(() => "<!doctype html><html><head><title>Hi</title></head><body><h1>Written</h1></body></html>");
  const { code, stdout } = await createProject().runCli(
    "iterate",
    "--goal",
    "Greet {{name}}",
    "--code-model",
    MODELS.openai.otherCode,
  );
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^<!doctype html>.*<h1>Written<\/h1>.*<\/html>\s*$/s)]);
  expect(fake.calls).toMatchObject([
    { slug: MODELS.openai.otherCode, text: expect.stringContaining("Greet {{name}}") },
  ]);
});

test("a model failure prints its cause and leaves the --out file unchanged", async () => {
  fake.setScript(() => ({ fail: "quota" }));
  const { runCli, cwd } = createProject({ "better.html": "mine" });
  const { code, stdout, stderr } = await runCli("iterate", "--goal", "Any", "--out", "better.html", "--force");
  expect([code, stdout, stderr]).toEqual([1, "", expect.stringMatching(/quota|credit/i)]);
  expect(readFileSync(join(cwd, "better.html"), "utf8")).toBe("mine");
});

test("--out replaces a file with other content only under --force, and otherwise fails before any model call", async () => {
  fake.setScript(() => "<!doctype html><html><head><title>Hi</title></head><body><h1>Written</h1></body></html>");
  const { runCli, cwd } = createProject({ "better.html": "mine" });
  const outputPath = join(cwd, "better.html");
  const runIterate = (...flags) => runCli("iterate", "--goal", "Greet", "--out", "better.html", ...flags);

  expect(await runIterate()).toMatchObject({ code: 2, stderr: expect.stringContaining("--force") });
  expect(fake.calls).toEqual([]);
  expect((await runIterate("--force")).code).toBe(0);
  expect(readFileSync(outputPath, "utf8")).toContain("Written");
  expect((await runIterate()).code, "the same command, with its output untouched").toBe(0);

  writeFileSync(outputPath, "edited");
  expect((await runIterate()).code).toBe(2);
  expect(readFileSync(outputPath, "utf8")).toBe("edited");
  expect(fake.calls).toHaveLength(1);
});

test("--out keeps a file that was written while the model was working", async () => {
  const { runCli, cwd } = createProject();
  fake.setScript(() => {
    writeFileSync(join(cwd, "better.html"), "mine");
    return "<!doctype html><html><head><title>Hi</title></head><body><h1>Written</h1></body></html>";
  });
  expect((await runCli("iterate", "--goal", "Greet", "--out", "better.html")).code).toBe(2);
  expect(readFileSync(join(cwd, "better.html"), "utf8")).toBe("mine");
});

const SITE_FILES = {
  "index.html": '<!doctype html><title>Home</title><link rel="stylesheet" href="css/site.css"><h1>Home</h1>',
  "about.html": '<!doctype html><title>About</title><link rel="stylesheet" href="css/site.css"><h1>Our story</h1>',
  "css/site.css": "h1 {\r\n  color: teal;\r\n}\r\n",
  ".nojekyll": "",
};
const EDITED_SITE_FILES = { ...SITE_FILES, "css/site.css": "h1 {\r\n  color: navy;\r\n}\r\n" };

function createSiteProject() {
  fake.setScript(createReplyScript({ code: createEditBlock("  color: teal;", "  color: navy;") }));
  const project = createProject({ "outside.txt": "secret-outside" });
  const site = join(project.cwd, "site");
  writeTree(site, SITE_FILES);
  return { ...project, site, runIterate: (...flags) => project.runCli("iterate", "site", "--goal", "Navy", ...flags) };
}

test("a page of a directory is improved, and comes back as a tree and a patch without credentials", async () => {
  const { runIterate, cwd, site } = createSiteProject();
  writeTree(cwd, { ".git/HEAD": "" });
  writeTree(site, { ".env": "KEY=secret-key" });
  symlinkSync(join(cwd, "outside.txt"), join(site, "outside.css"));
  symlinkSync(join(site, ".env"), join(site, "env.css"));
  const flags = ["--page", "site/about.html", "--out", "better/", "--patch", "site/navy.patch"];
  const { code, stdout, stderr } = await runIterate(...flags);

  expect([code, stdout]).toEqual([0, `${join(cwd, "better")}\n${join(site, "navy.patch")}\n`]);
  expect(stderr).toMatch(/Left out \.env\..*Left out env\.css, outside\.css\..*Changed 1 file: css\/site\.css/s);
  expect(stderr).toContain("--directory=site");
  expect(readTree(join(cwd, "better"))).toEqual(EDITED_SITE_FILES);
  expect(fake.calls.map(({ text }) => text).join()).toContain("Our story");
  const callCount = fake.calls.length;
  expect((await runIterate(...flags)).code, "the same command again").toBe(0);
  expect(fake.calls).toHaveLength(callCount);
  applyPatch(site, readFileSync(join(site, "navy.patch")));
  expect(readTree(site)).toMatchObject(EDITED_SITE_FILES);
});

test("--out changes the source directory only under --force, and a wrong --page costs nothing", async () => {
  const { runIterate, site } = createSiteProject();
  expect(await runIterate("--out", "site")).toMatchObject({ code: 2, stderr: expect.stringContaining("--force") });
  expect(await runIterate("--page", "abuot.html")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("“about.html”"),
  });
  expect(fake.calls).toEqual([]);

  function editDuringRun() {
    writeTree(site, { "about.html": "mine" });
    return createEditBlock("  color: teal;", "  color: navy;");
  }
  fake.setScript(createReplyScript({ code: editDuringRun }));
  expect((await runIterate("--out", "site", "--force")).code).toBe(0);
  expect(readTree(site)).toEqual({ ...EDITED_SITE_FILES, "about.html": "mine" });
});

test("a URL is imported with its files, and the command says how closely the copy matches", async () => {
  const { runCli, cwd } = createSiteProject();
  const server = createServer(({ url }, response) => {
    const content = SITE_FILES[url.slice(1) || "index.html"];
    response.writeHead(content ? 200 : 404, { "Content-Type": url.endsWith(".css") ? "text/css" : "text/html" });
    response.end(content);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const { code, stderr } = await runCli("iterate", url, "--goal", "Navy", "--out", "copy/");
  expect([code, stderr]).toEqual([0, expect.stringContaining("The copy matches 100%")]);
  expect(readTree(join(cwd, "copy"))["css/site.css"]).toBe(EDITED_SITE_FILES["css/site.css"]);
});
