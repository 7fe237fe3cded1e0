import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { PROVIDERS, startFakeModels } from "../fake-models";
import { SITE_CSS, SITE_FILES } from "../iteration/site-support";
import { createEditBlock, createPageHtml, createReplyScript } from "../iteration/support";
import { applyPatch, readTree, writeTree } from "../sites/support";
import { openPage } from "../support/browser";
import { buildWorkflowFile } from "../support/build-workflow";
import { createLogoWorkflow } from "../support/logo-workflow";
import { connectAgent } from "../support/mcp";
import { runCommand, spawnStudio } from "../support/process";

const [LOW_CONTRAST_COLOR, READABLE_COLOR] = ["#dddddd", "#333333"];
const createSiteFiles = (color) => ({ ...SITE_FILES, "css/site.css": `${SITE_CSS}footer { color: ${color}; }\n` });

async function iteratePage({ cwd, studio, runBurnish }) {
  writeFileSync(join(cwd, "page.html"), createPageHtml("Before"));
  expect(await runBurnish("iterate", "page.html", "--goal", "Sell coffee")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Version 1"),
  });
  const page = await openPage(studio.url);
  await page.getByRole("link", { name: /^page.html/ }).click();
  await page.getByText("Card 1", { exact: true }).first().waitFor();
  await page.close();
}

async function runWorkflows({ cwd, fake, runBurnish }) {
  writeFileSync(join(cwd, "logo.json"), JSON.stringify(createLogoWorkflow()));
  expect(readFileSync((await runBurnish("run", "logo.json")).stdout.trim())).toEqual(fake.calls.at(-1).reply);
  expect((await runBurnish("run", "logo-kit")).code).toBe(0);
  // Text needs the font and the shaper that ship with the package.
  writeFileSync(join(cwd, "type.json"), JSON.stringify(buildWorkflowFile({ type: ["typeset", { text: "Burnish" }] })));
  expect((await runBurnish("run", "type.json")).code).toBe(0);
}

async function runWithFormInput({ cwd, runBurnish }) {
  const file = buildWorkflowFile({ name: ["input-text", { text: "Default" }], save: "save" }, "name > save");
  const inputs = [{ name: "name", nodeId: "name", field: "text" }];
  writeFileSync(join(cwd, "form.json"), JSON.stringify({ ...file, inputs }));
  const { stdout } = await runBurnish("run", "form.json", "--input", "name=Quay Coffee");
  expect(readFileSync(stdout.trim(), "utf8")).toBe("Quay Coffee");
}

async function auditAndPatchSite({ cwd, fake, runBurnish }) {
  const siteDirectory = join(cwd, "site");
  writeTree(siteDirectory, createSiteFiles(LOW_CONTRAST_COLOR));
  async function auditSite() {
    const { code, stdout } = await runBurnish("audit", "site", "--page", "about.html", "--json");
    return [code, JSON.parse(stdout).findings.map(({ kind }) => kind)];
  }
  expect(await auditSite()).toEqual([1, ["contrast"]]);

  fake.setScript(createReplyScript({ code: createEditBlock(LOW_CONTRAST_COLOR, READABLE_COLOR) }));
  expect((await runBurnish("iterate", "site", "--goal", "Legible", "--patch", "site.patch")).code).toBe(0);
  applyPatch(siteDirectory, readFileSync(join(cwd, "site.patch")));
  expect(readTree(siteDirectory)).toEqual(createSiteFiles(READABLE_COLOR));
  expect(await auditSite()).toEqual([0, []]);
}

async function editThroughMcp({ cwd, bin, studio }) {
  const siteDirectory = join(cwd, "agent-site");
  writeTree(siteDirectory, createSiteFiles(LOW_CONTRAST_COLOR));
  const agent = await connectAgent({ cwd, dir: studio.dir, bin });
  onTestFinished(agent.close);
  const { chainId } = await agent.importPage("agent-site");
  expect(await agent.call("audit_page", { chainId })).toMatch(/contrast/i);
  const edits = [{ file: "css/site.css", search: LOW_CONTRAST_COLOR, replace: READABLE_COLOR }];
  await agent.call("edit_page", { chainId, summary: "Darkened the footer.", edits });
  expect((await agent.callTool("get_screenshot", { chainId })).images).not.toEqual([]);
  await agent.call("export_page", { chainId, to: "agent-site" });
  expect(readTree(siteDirectory)).toEqual(createSiteFiles(READABLE_COLOR));
}

/** Each adapter is loaded on first use, so a missing SDK would show only here. */
async function testProviders({ studio }) {
  for (const provider of PROVIDERS)
    expect(await studio.post(`/providers/${provider}/test`), provider).toMatchObject({ ok: true });
}

/** Runs each of the product's main jobs in `cwd`, with the executable `bin`. */
export async function runMainJobs(bin, cwd) {
  const fake = await startFakeModels(createReplyScript());
  onTestFinished(fake.close);
  const studio = await spawnStudio(join(cwd, "workspace"), fake.getEnv(...PROVIDERS), { bin });
  onTestFinished(studio.close);
  const runBurnish = (...args) => runCommand([...args, "--dir", studio.dir], { cwd, bin });
  for (const runJob of [iteratePage, runWorkflows, runWithFormInput, auditAndPatchSite, editThroughMcp, testProviders])
    await runJob({ cwd, bin, fake, studio, runBurnish });
}
