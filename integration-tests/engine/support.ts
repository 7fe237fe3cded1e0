import { afterAll, afterEach, beforeAll } from "vitest";
import { toJson } from "../../src/core/values";
import { startFakeModels } from "../fake-models";
import { openStudio } from "../support/studio";

/** Sets `fixture.fake` and `fixture.studio` before the tests of a file, and closes both after them. */
export function addServerHooks(fixture, providers, initialScript = undefined) {
  beforeAll(async () => {
    fixture.fake = await startFakeModels(initialScript);
    fixture.studio = await openStudio(fixture.fake.getEnv(...providers));
  });
  afterEach(() => fixture.fake.reset());
  afterAll(async () => {
    await fixture.studio.close();
    await fixture.fake.close();
  });
}

/** Starts one fake model server and one Burnish server for all tests of a file. */
export function createStudioFixture(...providers) {
  const fixture = {
    async create(file) {
      return createWorkflowClient(fixture.studio, await fixture.studio.post("/workflows", file));
    },
  };
  addServerHooks(fixture, providers);
  return fixture;
}

/** Returns functions for the API requests that concern the workflow `id`. */
export function createWorkflowClient(studio, { id }) {
  const url = `/workflows/${id}`;
  async function updateWorkflow(editDocument) {
    const workflow = await studio.get(url);
    editDocument(workflow);
    await studio.put(url, workflow);
  }
  return {
    id,
    url,
    change: updateWorkflow,
    set: (nodeId, data) =>
      updateWorkflow(({ nodes }) => Object.assign(nodes.find((node) => node.id === nodeId).data, data)),
    start: (request = {}) => studio.post(`${url}/runs`, request),
    run: (request = {}) => studio.post(`${url}/runs?wait=true`, request),
    preview: () => studio.post(`${url}/runs?wait=true`, { preview: true }),
    wait: (run) => studio.get(`/runs/${run.id}?wait=true`),
    estimate: () => studio.get(`${url}/estimate`),
    getNodeResults: async (nodeId) => (await studio.get(`${url}/results`)).nodes[nodeId],
    listHistory: (nodeId) => studio.get(`${url}/nodes/${nodeId}/history`),
    restoreResult: (nodeId, resultId) => studio.post(`${url}/nodes/${nodeId}/use`, { resultId }),
    pin: (nodeId, pinned = true) => studio.post(`${url}/nodes/${nodeId}/pin`, { pinned }),
    choose: (nodeId, index, path = []) => studio.post(`${url}/nodes/${nodeId}/choose`, { path, index }),
  };
}

export function getSteps({ steps }, nodeId) {
  return steps
    .filter((step) => step.nodeId === nodeId)
    .sort((a, b) => a.path.join().localeCompare(b.path.join(), "en", { numeric: true }));
}

export function getStep(run, nodeId) {
  return getSteps(run, nodeId)[0];
}

/** Returns the value at `port` of the node's first step, as plain JSON. */
export function getOutput(run, nodeId, port = "output") {
  return toJson(getStep(run, nodeId).outputs[port]);
}

export const createListNode = (...items) => ["input-list", { items }];
export const createWriteNode = (prompt = "", params = {}) => ["text", { prompt, ...params }];
export const createCopiesNode = (count) => ["fanout", { mode: "count", count }];
