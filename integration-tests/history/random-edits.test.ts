import { beforeAll, expect, test } from "vitest";
import { getChainEntry } from "../../src/core/iteration/chain-entries";
import { createIterationFixture, createPageHtml } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { bundleEditor, createLocalStorage, openEditor } from "./editor-instance";

const fixture = createIterationFixture();
const STEP_COUNT = 120;
const MAX_ITERATE_COUNT = 4;

let bundle;
beforeAll(async () => {
  bundle = await bundleEditor();
});

/** Returns a function that picks an item from a list, using a Lehmer generator. */
function createPicker(seed) {
  let state = seed * 7919;
  return (items) => {
    state = (state * 48271) % 2147483647;
    return items[state % items.length];
  };
}

/** Returns the ids of all cards that the take arrows and Restore can activate, starting from the active branch. */
async function collectReachableCardIds(chainId, visitedIds = new Set()) {
  const { iterations, nextTakes } = await fixture.studio.get(`/chains/${chainId}`);
  for (const { id } of iterations) visitedIds.add(id);
  for (const id of [...nextTakes, ...iterations.flatMap(({ takes }) => takes).reverse()]) {
    if (visitedIds.has(id)) continue;
    await fixture.studio.post(`/iterations/${id}/activate`);
    await collectReachableCardIds(chainId, visitedIds);
  }
  return visitedIds;
}

/** Action frequencies, 1 by default. Undo stores so many versions that they would hide a loss in a merge. */
const UNDO_WEIGHTS = { typeInNode: 4, typeInBlock: 2, iterate: 2, undo: 6, redo: 3, save: 3, syncTab: 3 };
const MERGE_WEIGHTS = { typeInNode: 10, typeInBlock: 10, save: 12, syncTab: 3 };

test.each([
  [1, UNDO_WEIGHTS],
  [2, UNDO_WEIGHTS],
  [3, MERGE_WEIGHTS],
  [4, MERGE_WEIGHTS],
])(
  "random edits, Iterates, Undos and Redos in two tabs leave every typed word and card reachable (seed %i)",
  async (seed, weights) => {
    const { studio } = fixture;
    const pickRandom = createPicker(seed);
    const { id: workflowId } = await studio.post("/workflows", buildWorkflowFile({ text: "input-text" }));
    const path = `/workflows/${workflowId}`;
    const localStorage = createLocalStorage();
    const openTab = () => openEditor({ bundle, studio, workflowId, localStorage });
    const tabs = [await openTab(), await openTab()];
    const { asset } = await studio.upload("page.html", createPageHtml("Original"));
    tabs[0].insertWorkflow(
      buildWorkflowFile({ page: ["input-page", { asset }], iterate: "iterate" }, "page > iterate.page"),
    );

    const typedWords = [];
    const cardIds = new Set();
    let iterateCount = 0;
    const getWorkflow = (tab) => tab.session.document.getState().workflow;
    const pickNode = (tab, type) => pickRandom(getWorkflow(tab).nodes.filter((node) => !type || node.type === type));
    function appendWord(text = "") {
      typedWords.push(`<word${typedWords.length}>`);
      return text + typedWords.at(-1);
    }
    async function syncTab(tab) {
      tab.session.autosave.syncToRevision();
      await tab.session.chains.refresh();
      await tab.waitForRequests();
    }

    const actions = {
      typeInNode(tab) {
        const node = pickNode(tab, "input-text");
        if (node) tab.setParam(node.id, "text", appendWord(node.data.text));
      },
      typeInBlock: (tab) =>
        tab.editWorkflow(({ context }) => {
          const content = appendWord(context.blocks.tone?.content);
          return { context: { blocks: { tone: { name: "Tone", injection: "manual", content } } } };
        }),
      addNode: (tab) => tab.insertWorkflow(tab.createSingleNodeWorkflow("input-text", { text: appendWord() })),
      duplicateNode(tab) {
        const node = pickNode(tab, "input-text");
        if (node) tab.duplicateSelection({ selectedNodeIds: [node.id], selectedNoteIds: [] });
      },
      deleteNode(tab) {
        tab.selectNodes([pickNode(tab)?.id ?? []].flat());
        tab.removeSelection();
      },
      async iterate(tab) {
        await tab.session.autosave.flush();
        await syncTab(tab);
        const nodeIds = getWorkflow(tab).nodes.map(({ id }) => id);
        if (iterateCount === MAX_ITERATE_COUNT || !nodeIds.includes("iterate") || !nodeIds.includes("page")) return;
        await studio.post(`${path}/runs?wait=true`, { preview: true });
        await tab.session.chains.refresh();
        const [chain] = tab.getNodeChains("iterate");
        if (!chain) return;
        iterateCount++;
        await tab.startIteration(chain, getChainEntry(chain, pickRandom([-1, ...chain.iterations.keys()])));
        await expect.poll(async () => (await studio.get(`/chains/${chain.id}`)).job).toBeNull();
        await tab.session.chains.refresh();
        for (const { id } of await studio.get(`/chains/${chain.id}/cards`)) cardIds.add(id);
      },
      undo: (tab) => tab.session.history.undo(),
      redo: (tab) => tab.session.history.redo(),
      save: (tab) => tab.session.autosave.flush(),
      syncTab,
      async restoreVersion(tab) {
        const version = pickRandom(await studio.get(`${path}/versions`));
        if (version) tab.restoreVersion(await studio.get(`${path}/versions/${version.id}`));
      },
      async restoreNodes(tab) {
        const removal = pickRandom(await studio.get(`${path}/removed-nodes`));
        if (removal) tab.restoreNodes(removal);
      },
      async reload(tab) {
        tab.session.autosave.saveLocalDraft();
        const reloadedTab = await openTab();
        tabs[tabs.indexOf(tab)] = reloadedTab;
      },
    };
    const actionNames = Object.keys(actions).flatMap((name) => Array(weights[name] ?? 1).fill(name));

    const actionLog = [];
    for (let step = 0; step < STEP_COUNT; step++) {
      const [tabIndex, name] = step === 0 ? [0, "iterate"] : [pickRandom([0, 1]), pickRandom(actionNames)];
      actionLog.push(`${"AB"[tabIndex]}.${name}`);
      await actions[name](tabs[tabIndex]);
      await tabs[tabIndex].waitForRequests();
    }
    for (const tab of tabs) await tab.session.autosave.flush();

    // A new tab has no undo history, so it can restore only what the server has stored.
    const lastTab = await openTab();
    for (const removal of await studio.get(`${path}/removed-nodes`)) lastTab.restoreNodes(removal);
    await lastTab.session.autosave.flush();
    const workflow = await studio.get(path);
    const versions = await studio.get(`${path}/versions`);
    const documents = [
      workflow,
      ...(await Promise.all(versions.map(({ id }) => studio.get(`${path}/versions/${id}`)))),
    ];
    const reachableText = JSON.stringify(documents);
    const lostWords = typedWords.filter((word) => !reachableText.includes(word));
    expect(lostWords, actionLog.join(" ")).toEqual([]);

    const reachableCardIds = new Set();
    for (const chain of await studio.get(`${path}/chains`)) {
      if (workflow.nodes.some(({ id }) => id === chain.nodeId))
        await collectReachableCardIds(chain.id, reachableCardIds);
    }
    expect(cardIds.size).toBeGreaterThan(0);
    expect(reachableCardIds, actionLog.join(" ")).toEqual(cardIds);
  },
);
