import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSiteChain, createSitePage, uploadSite } from "../cards/site-support";
import { createWorkflowClient, getStep } from "../engine/support";
import { editFiles } from "../iteration/site-support";
import { createIterationFixture, createPageHtml, isCodeCall } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { runCommand } from "../support/process";
import { createTempDirectory, startStudio } from "../support/studio";
import { createKit, createOpticalFont, DESIGN_MD, editKit, LOGO_SVG, setWorkflowKit } from "./support";

const fixture = createIterationFixture();
const BLUE = { colors: [{ name: "Blue", value: "#0000ee" }] };

async function createWorkflow(nodes, wires, fields) {
  const { studio } = fixture;
  return createWorkflowClient(
    studio,
    await studio.post("/workflows", { ...buildWorkflowFile(nodes, wires), ...fields }),
  );
}

describe("models", () => {
  test("read the current kit, and a new name or logo repeats no call", async () => {
    const { studio, fake } = fixture;
    const { id } = await createKit(studio);
    const workflow = await createWorkflow({ ask: ["text", { prompt: "A slogan" }] }, "", { context: { brand: id } });
    await workflow.run();
    const { asset } = await studio.upload("logo.svg", LOGO_SVG);
    await editKit(studio, id, { name: "Renamed", logos: [{ name: "Mark", asset }] });
    await workflow.run();
    await editKit(studio, id, BLUE);
    await workflow.run();
    expect(fake.calls.map(({ text }) => text.match(/^- .*/gm))).toEqual([["- Rust: #b5451b"], ["- Blue: #0000ee"]]);
  });

  test("are not called for the later steps of a run whose kit has changed", async () => {
    const { studio, fake } = fixture;
    const { id } = await createKit(studio);
    const nodes = { first: ["text", { prompt: "A name" }], second: ["text", { prompt: "Shorten it" }] };
    const workflow = await createWorkflow(nodes, "first > second", { context: { brand: id } });
    fake.setScript(async () => {
      await editKit(studio, id, BLUE);
      return "Quay";
    });
    await workflow.run();
    expect(fake.calls.filter(({ text }) => text.includes("Shorten it") && text.includes("Rust"))).toEqual([]);
  });

  test("get the workflow's current kit when an earlier card is iterated", async () => {
    const { studio, fake } = fixture;
    let card = await fixture.createChain(createPageHtml("Original"));
    const { workflowId } = await fixture.getChain(card);
    const { id } = await createKit(studio);
    for (const change of [
      () => setWorkflowKit(studio, workflowId, id),
      () => editKit(studio, id, BLUE),
      () => setWorkflowKit(studio, workflowId, undefined),
    ]) {
      await change();
      card = await fixture.iterate(card);
    }
    const colorLines = fake.calls.filter(isCodeCall).map(({ text }) => text.match(/^- (Rust|Blue)/gm));
    expect(colorLines).toEqual([null, ["- Rust"], ["- Blue"], null]);
  });
});

describe("the library", () => {
  test("refuses a stale save, an unknown key and a missing file", async () => {
    const { studio } = fixture;
    const { id, revision, kit } = await createKit(studio);
    await editKit(studio, id, BLUE);
    const responses = await Promise.all([
      studio.call("PUT", `/brand-kits/${id}`, { revision, kit }),
      studio.call("POST", "/brand-kits", { name: "A", colours: [] }),
      studio.call("POST", "/brand-kits", { name: "A", logos: [{ name: "B", asset: `${"0".repeat(64)}.png` }] }),
    ]);
    expect(responses.map(({ body }) => body.error.code)).toEqual(["conflict", "invalid", "not-found"]);
  });

  test("imports an exported workflow's kit with its files, beside another of that name, and keeps them", async () => {
    const { studio } = fixture;
    const { type: _, ...font } = await studio.upload("q.ttf", await createOpticalFont());
    const logos = [{ name: "Mark", asset: (await studio.upload("logo.svg", LOGO_SVG)).asset }];
    const { id, kit } = await createKit(studio, { fonts: [{ family: "Q", files: [font] }], logos });
    const nodes = { title: ["typeset", { text: "Quay", font: "Q" }] };
    const workflow = await createWorkflow(nodes, "", { context: { brand: id } });
    const zip = await studio.get(`${workflow.url}/export?format=zip`);

    const otherStudio = await startStudio();
    const existingKit = await createKit(otherStudio, BLUE);
    const importZip = async () => otherStudio.post("/workflows", await otherStudio.post("/workflow-files", zip));
    const importedWorkflows = [await importZip(), await importZip()];
    expect((await otherStudio.get("/brand-kits")).map((stored) => stored.kit)).toEqual([
      existingKit.kit,
      { ...kit, name: "Lowtide 2" },
    ]);
    expect(importedWorkflows[0].context.blocks).toEqual({});
    expect((await createWorkflowClient(otherStudio, importedWorkflows[0]).run()).status).toBe("done");

    for (const imported of importedWorkflows) await otherStudio.call("DELETE", `/workflows/${imported.id}`);
    otherStudio.services.db.run("UPDATE recent_uploads SET uploaded_at = 0");
    const getStatuses = async () => {
      await otherStudio.call("DELETE", "/trash");
      return Promise.all(
        [font, ...logos].map(async ({ asset }) => (await otherStudio.call("GET", `/assets/${asset}`)).status),
      );
    };
    expect(await getStatuses()).toEqual([200, 200]);
    await otherStudio.call("DELETE", `/brand-kits/${importedWorkflows[0].context.brand}`);
    expect(await getStatuses()).toEqual([404, 404]);
  });

  test("keeps a deleted kit for the workflow that uses it", async () => {
    const { studio } = fixture;
    const { id, kit } = await createKit(studio);
    const workflow = await createWorkflow({}, "", { context: { brand: id } });
    await studio.call("DELETE", `/brand-kits/${id}`);
    await studio.call("DELETE", "/trash");
    expect((await studio.get(workflow.url)).brandKit).toEqual(kit);
  });
});

test("a font answers to its family and to its internal name, also as stored under that name", async () => {
  const { studio } = fixture;
  const { type: _, ...font } = await studio.upload("q.ttf", await createOpticalFont());
  expect(font).toMatchObject({ family: "Q", internalFamily: "Q 9pt" });
  const nodes = { short: ["typeset", { text: "A", font: "Q" }], long: ["typeset", { text: "A", font: "Q 9pt" }] };
  for (const fonts of [[font], [{ asset: font.asset, family: "Q 9pt", weight: font.weight }]]) {
    const run = await (await createWorkflow(nodes, "", { fonts })).run();
    expect(getStep(run, "short").outputs.output.asset).toBe(getStep(run, "long").outputs.output.asset);
    for (const name of ["Q", "Q 9pt"]) {
      const { asset } = await studio.upload("a.html", "<p>A</p>");
      const files = { "index.html": `<p style="font-family: '${name}'">A</p>` };
      const patched = await studio.post(`/assets/${asset}/patch`, { files, fonts });
      const html = String(await studio.get(`/assets/${patched.asset}`));
      expect(html.match(/(?<=@font-face \{ font-family: ")[^"]+/g)).toEqual([name]);
    }
  }
});

test("a PDF guide gives its named colors and its voice", async () => {
  const { studio } = fixture;
  const html = `<!doctype html><h1>Colours</h1>
<table cellpadding="12"><tr><td>Rust<td>Deep Sea<tr><td>HEX B5451B<td>R 31 G 74 B 77<tr><td>RGB 180, 70, 27<td>CMYK 80 40 50 40</table>
<p>Sand: #EEDDCC</p><h1>Tone of voice</h1><p>Warm and plain.</p><h1>Photos</h1><p>Daylight only.</p>`;
  const pdf = await studio.get(`/assets/${(await studio.upload("guide.html", html)).asset}/export?format=pdf`);
  expect((await studio.post("/brand-kits/read?name=Quay.pdf", pdf)).kit).toMatchObject({
    name: "Quay",
    colors: [
      { name: "Rust", value: "#b5451b" },
      { name: "Sand", value: "#eeddcc" },
      { name: "Deep Sea", value: "#1f4a4d" },
    ],
    voice: "Warm and plain.",
    guidelines: expect.stringContaining("Daylight only."),
  });
});

test("a PDF that states no values gives the colors that it is drawn with", async () => {
  const { studio } = fixture;
  const html = '<h1>Colours</h1><p style="color: #b5451b">Our red</p>';
  const pdf = await studio.get(`/assets/${(await studio.upload("guide.html", html)).asset}/export?format=pdf`);
  expect((await studio.post("/brand-kits/read", pdf)).kit.colors).toContainEqual({ name: "Rust", value: "#b5451b" });
});

test("the audit reports a page's off-brand values, and a changed kit needs no new audit", async () => {
  const { studio } = fixture;
  const asset = await uploadSite(studio, {
    "index.html": createPageHtml("Home").replace("#123", "#a94020"),
    "other.html": createPageHtml("Other"),
  });
  const { id } = await createKit(studio);
  const listMessages = async () =>
    (await studio.post(`/assets/${asset}/audit?wait=true`, { brand: id })).findings.map(({ message }) => message);
  expect(await listMessages()).toEqual([
    "The colour #a94020 (1 use) is not in the brand kit. The nearest is Rust, #b5451b.",
  ]);
  const listAudits = () => studio.services.db.all("SELECT * FROM audits");
  const storedAudits = listAudits();
  await editKit(studio, id, { colors: [{ name: "Rust", value: "#a94020" }] });
  expect(await listMessages()).toEqual([]);
  expect(listAudits()).toEqual(storedAudits);
});

test("a card's audit and badges have the off-brand findings, with their elements, and no prompt does", async () => {
  const { studio, fake } = fixture;
  const css = ":root { --ink: #a94020; } .gone, p:hover::after { color: var(--ink); } h1 { color: #b5451b; }";
  const createHtml = (color) => createSitePage("Home", `<p>A</p><p style="color: ${color}">B</p>`);
  const chain = await createSiteChain(studio, { "index.html": createHtml("#003366"), "css/site.css": css });
  const card = await editFiles(studio, chain, { "index.html": createHtml("#336600") });
  const { summary } = await studio.post(`/iterations/${card.id}/audit?wait=true`, {});
  await setWorkflowKit(studio, chain.workflowId, (await createKit(studio)).id);

  const { problems, resolvedFindings } = await studio.get(`/iterations/${card.id}/audit`);
  expect(problems.filter(({ finding }) => finding.kind === "off-brand")).toMatchObject([
    { sinceParent: "new", finding: { selector: "body > main:nth-of-type(1) > p:nth-of-type(2)", path: "index.html" } },
    { sinceParent: "inherited", finding: { selector: "p", offBrand: { from: "#a94020", name: "Rust" } } },
  ]);
  expect(resolvedFindings).toMatchObject([{ offBrand: { from: "#003366" } }]);
  expect((await studio.get(`/chains/${chain.id}/audits`))[card.id]).toMatchObject({
    findingCount: summary.findingCount + 2,
    newCount: summary.newCount + 1,
  });
  fake.setScript(() => "NO CHANGE");
  await fixture.iterate(card, { vision_model: "builtin:audit" });
  expect(fake.calls.map(({ text }) => text.includes("not in the brand kit"))).toEqual([false]);
});

test("a kit from a site has the site's font files and its own logo", async () => {
  const { studio } = fixture;
  const body = `<footer><a class="brand">${LOGO_SVG.replace(/ xmlns=".*?"/, "")}</a><ul class="partner-logos"><li><img src="b.svg" alt="Other logo"></ul></footer>`;
  const asset = await uploadSite(studio, {
    "index.html": createSitePage("Home", body).replace("<header>", '<header><a href="/"><img src="a.svg" alt=""></a>'),
    "a.svg": LOGO_SVG.replace('r="4"', 'r="3"'),
    "b.svg": LOGO_SVG.replace('r="4"', 'r="2"'),
    "css/q.ttf": await createOpticalFont(),
    "css/cut.woff2": "wOF2",
    "css/site.css": `@font-face { font-family: Quay; src: url(q.ttf); font-style: italic; unicode-range: U+400-45F; }
@font-face { font-family: "Quay"; src: url(cut.woff2), url(q.ttf) format("truetype"); }
body { font-family: Quay, serif; } h1 { font-family: Georgia; }
h1 { --bs-btn-hover-bg: #b5451b; --bs-primary-rgb: 0, 51, 102; color: var(--bs-btn-hover-bg); background: rgb(var(--bs-primary-rgb)); }`,
  });
  const { kit, warnings } = await studio.get(`/assets/${asset}/brand-kit`);
  expect(kit.fonts).toMatchObject([
    { family: "Quay", files: [{ name: "q.ttf", style: "normal" }] },
    { family: "Georgia", files: [] },
  ]);
  expect(kit.colors.map(({ name }) => name)).toEqual(["Rust", "Primary"]);
  expect(warnings).toContain("The site has no font file for Georgia.");
  const logos = await Promise.all(kit.logos.map((logo) => studio.get(`/assets/${logo.asset}`)));
  expect(logos.map((logo) => /r="(\d)"/.exec(String(logo))[1])).toEqual(["3", "4"]);
  expect((await studio.post("/brand-kits", kit)).kit).toEqual(kit);
});

test("`burnish audit --brand` exits with 1 for an off-brand color", async () => {
  const cwd = createTempDirectory();
  writeFileSync(join(cwd, "page.html"), createPageHtml("Home"));
  writeFileSync(join(cwd, "DESIGN.md"), DESIGN_MD);
  const args = ["audit", "page.html", "--brand", "DESIGN.md", "--json", "--dir", fixture.studio.dir];
  const { code, stdout } = await runCommand(args, { cwd });
  expect(JSON.parse(stdout).findings).toMatchObject([
    { kind: "off-brand", offBrand: { from: "#112233", name: "Sea" } },
  ]);
  expect(code).toBe(1);
});
