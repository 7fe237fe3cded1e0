import { readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openEventStream } from "../../server/cli/client";
import { resolveWorkspace } from "../../server/storage/workspace";
import { startFakeModels } from "../fake-models";
import { createSiteChain, createSitePage, SITE_CSS, SITE_FILES, uploadSite } from "../iteration/site-support";
import { createEditBlock } from "../iteration/support";
import { readTree, readZip } from "../sites/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { spawnStudio } from "../support/process";
import { createTempDirectory } from "../support/studio";
import { startWebServer } from "../support/web-server";
import { expectWorkspaceIntegrity, KILL_AT_WRITE_ENV, readDatabase } from "./invariants";

const FILES = {
  ...SITE_FILES,
  // These pages have their own footers, so Apply to all pages calls the model for each.
  "shop.html": createSitePage("Shop", { footer: "<div>Shop terms</div>" }),
  "visit.html": createSitePage("Visit", { footer: "<div>Visit terms</div>" }),
};
const addRule = (html) => html.replace("<footer>", "<footer><hr>");
const EDITED_CSS = `${SITE_CSS}.post { display: none; }\nfooter { color: #dddddd; }\n`;
const EXPECTED_FILES = {
  ...Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, addRule(text)])),
  "index.html": addRule(FILES["index.html"]).replace("<h1>Home", "<h1>Welcome"),
  "css/site.css": EDITED_CSS,
};

const getPageName = (text) => /(Shop|Visit) terms/.exec(text)?.[1];

/** Starts a server on a new workspace. `session.studio` is the current process, which each restart replaces. */
async function startKillableStudio(env) {
  const dir = createTempDirectory();
  const startStudio = () => spawnStudio(dir, { ...env, ...KILL_AT_WRITE_ENV });
  /** By path: responses that must stay the same after every later kill. */
  const retainedResponses = new Map();
  const session = {
    dir,
    studio: await startStudio(),
    async retainResponse(path) {
      retainedResponses.set(path, await session.studio.get(path));
    },
    /** Call it once the server has exited. */
    async restart() {
      expectWorkspaceIntegrity(dir);
      session.studio = await startStudio();
      for (const [path, response] of retainedResponses) expect(await session.studio.get(path), path).toEqual(response);
    },
    /** Kills `operation` at its first write, and each repetition `stride` writes later, until one finishes. */
    async runWithKills(operation, { stride = 1, onKill = () => {} } = {}) {
      for (let writeCount = 1; ; writeCount += stride) {
        const { studio } = session;
        try {
          await studio.call("GET", `/kill-at-write/${writeCount}`);
          const result = await operation(studio);
          await studio.call("GET", "/kill-at-write/Infinity");
          expect(writeCount, "the operation must be killed at least once").toBeGreaterThan(1);
          return result;
        } catch (error) {
          // `fetch` rejects with a TypeError if the connection closes.
          if (!(error instanceof TypeError && error.cause)) throw error;
        }
        expect(await studio.exitSignal).toBe("SIGKILL");
        onKill();
        await session.restart();
      }
    },
  };
  onTestFinished(() => session.studio.kill());
  return session;
}

async function downloadFiles(studio, asset) {
  return readZip(await studio.get(`/assets/${asset}/export?format=zip`));
}

async function importSites(session) {
  const asset = await session.runWithKills((studio) => uploadSite(studio, FILES), { stride: 2 });
  expect(await downloadFiles(session.studio, asset)).toEqual(FILES);
  await session.retainResponse(`/assets/${asset}/files`);

  const html = createSitePage("Live");
  const { origin } = await startWebServer({ "/": html, "/css/site.css": SITE_CSS });
  const copy = await session.runWithKills((studio) => studio.post("/assets/from-url?wait=true", { url: origin }), {
    stride: 3,
  });
  expect(await downloadFiles(session.studio, copy.asset)).toEqual({ "index.html": html, "css/site.css": SITE_CSS });
  await session.retainResponse(`/assets/${copy.asset}/files`);
  return asset;
}

/** Makes a draft of two steps on the Original, and saves it as a card. */
async function editByHand(session, chain, asset) {
  const draftsPath = `/workflows/${chain.workflowId}/edit-drafts`;
  const edits = [
    { files: { "index.html": addRule(FILES["index.html"]), "css/site.css": EDITED_CSS } },
    { patches: [{ type: "text", selector: "h1", text: "Welcome" }] },
  ];
  let acknowledgedSteps = [];
  const page = await session.runWithKills(
    async (studio) => {
      let [draft = { revision: 0, steps: [] }] = await studio.get(draftsPath);
      expect(draft.steps.slice(0, acknowledgedSteps.length)).toEqual(acknowledgedSteps);
      for (const edit of edits.slice(draft.steps.length)) {
        const result = await studio.post(`/assets/${draft.steps.at(-1)?.page ?? asset}/patch`, edit);
        const steps = [...draft.steps, { page: result.asset, label: "Edit" }];
        const body = { steps, appliedCount: steps.length, revision: draft.revision };
        draft = await studio.put(`${draftsPath}/it/${asset}`, body);
        acknowledgedSteps = draft.steps;
      }
      return draft.steps.at(-1).page;
    },
    { stride: 2 },
  );
  await session.retainResponse(draftsPath);
  return session.runWithKills(
    async (studio) =>
      (await studio.get(`/chains/${chain.id}`)).iterations[0] ??
      studio.post(`/chains/${chain.id}/edit?wait=true`, { page }),
    { stride: 4 },
  );
}

async function waitForPageChecks(studio, card) {
  for (; ; await sleep(100)) {
    const pages = await studio.get(`/iterations/${card.id}/pages`);
    if (pages.every(({ check }) => check.status !== "checking")) return pages;
  }
}

/** No request starts the checks, so they finish only if each new server resumes them. */
async function checkOtherPages(session, card) {
  const pages = await session.runWithKills((studio) => waitForPageChecks(studio, card), { stride: 5 });
  expect(pages.map(({ check }) => check.status)).toEqual(Array(5).fill("checked"));
  const pagesWithHiddenText = pages.filter(({ check }) => check.newlyHiddenTexts.length > 0);
  expect(pagesWithHiddenText.map(({ path }) => path)).toEqual(["blog/post.html"]);
}

async function applyToAllPages(session, fake, parent) {
  /** By page name: the number of calls that had been made when its reply was first found in the journal. */
  const journaledCallCounts = new Map();
  const countCalls = (name) => fake.calls.filter(({ text }) => getPageName(text) === name).length;
  const card = await session.runWithKills(
    async (studio) =>
      (await studio.get(`/iterations/${parent.id}/children`))[0] ??
      studio.post(`/iterations/${parent.id}/iterate?wait=true`, { allPages: true }),
    {
      stride: 4,
      onKill() {
        for (const { reply } of readDatabase(session.dir, (db) => db.all("SELECT reply FROM journal"))) {
          const name = getPageName(reply);
          if (!journaledCallCounts.has(name)) journaledCallCounts.set(name, countCalls(name));
        }
      },
    },
  );
  expect(journaledCallCounts.size).toBeGreaterThan(0);
  for (const [name, callCount] of journaledCallCounts) expect(countCalls(name), name).toBe(callCount);
  const chain = await session.studio.get(`/chains/${card.chain_id}`);
  expect([chain.iterations.map(({ id }) => id), chain.failure]).toEqual([[parent.id, card.id], null]);
  // The writes of these checks would shift the kill points of the later stages.
  await waitForPageChecks(session.studio, card);
  return card;
}

async function auditPage(session, asset) {
  const requestAudit = (studio) => studio.post(`/assets/${asset}/audit?wait=true`, { path: "about.html" });
  // An audit writes only when it ends, so this first kill is triggered by its start.
  const { studio } = session;
  await openEventStream(studio, ({ type, status }) => type === "audit" && status === "running" && studio.kill());
  await requestAudit(studio).catch(() => {});
  await studio.kill();
  await session.restart();

  const audit = await session.runWithKills(requestAudit, { stride: 2 });
  expect(audit.findings.map(({ kind }) => kind)).toContain("contrast");
  await session.studio.kill();
  await session.restart();
  expect(await session.studio.post(`/assets/${asset}/audit`, { path: "about.html" })).toMatchObject({ status: "done" });
  expect(await requestAudit(session.studio)).toEqual(audit);
}

async function exportSite(session, asset) {
  const file = buildWorkflowFile({ page: ["input-page", { asset }], save: "save" }, "page > save");
  const workflow = await session.studio.post("/workflows", file);
  const { exports } = resolveWorkspace(session.dir);
  const listExports = () =>
    readdirSync(exports).flatMap((run) => readdirSync(join(exports, run)).map((name) => join(exports, run, name)));
  const runWorkflow = (studio) => studio.post(`/workflows/${workflow.id}/runs?wait=true`);
  expect((await session.runWithKills(runWorkflow)).status).toBe("done");
  // A repetition that reuses a stored step makes fewer writes, so only this second pass is certain to reach every write.
  expect((await session.runWithKills(runWorkflow)).status).toBe("done");
  expect(listExports().some((path) => path.endsWith(".partial"))).toBe(true);

  // A normal shutdown collects garbage.
  await session.studio.close();
  await session.restart();
  expect(listExports().filter((path) => path.endsWith(".partial"))).toEqual([]);
  for (const path of listExports()) expect(readTree(path), path).toEqual(EXPECTED_FILES);
  expect(await downloadFiles(session.studio, asset)).toEqual(EXPECTED_FILES);
}

test("a site is imported, edited, checked, restyled, audited and exported whole, although each stage is killed repeatedly", async () => {
  const fake = await startFakeModels(({ text }) => {
    const footer = `<div>${getPageName(text)} terms</div>`;
    return `Added the rule.\n\n${createEditBlock(footer, `<hr>${footer}`)}`;
  });
  onTestFinished(fake.close);
  const session = await startKillableStudio(fake.getEnv());

  const asset = await importSites(session);
  const chain = await createSiteChain(session.studio, asset);
  const editedCard = await editByHand(session, chain, asset);
  await checkOtherPages(session, editedCard);
  const { page_output } = await applyToAllPages(session, fake, editedCard);
  await session.retainResponse(`/assets/${page_output}/export?format=patch&base=${asset}`);
  await auditPage(session, page_output);
  await exportSite(session, page_output);
});
