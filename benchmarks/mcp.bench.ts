import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { connectAgent } from "../integration-tests/support/mcp";
import { createShopPage, withFixture } from "./fixture";
import { getMedian, measureTime, reportResult } from "./measure";

const RUN_COUNT = 5;

/** The two take turns, so that both see the same load. Each gets an index of its own, so neither reuses a result. */
async function compareTool(name, callTool, callHttp, runCount = RUN_COUNT) {
  const [toolSamples, httpSamples] = [[], []];
  for (let index = 0; index < runCount; index++) {
    httpSamples.push(await measureTime(() => callHttp(index * 2)));
    toolSamples.push(await measureTime(() => callTool(index * 2 + 1)));
  }
  reportResult({ name, value: getMedian(toolSamples), baseline: getMedian(httpSamples) });
}

await withFixture(async ({ studio }) => {
  const cwd = join(studio.dir, "project");
  mkdirSync(cwd);
  const startTime = performance.now();
  const agent = await connectAgent({ cwd, dir: studio.dir });
  reportResult({ name: "Starting burnish mcp and connecting", value: performance.now() - startTime });
  try {
    for (const byteCount of [8_000, 200_000]) {
      const html = createShopPage(byteCount);
      writeFileSync(join(cwd, "page.html"), html);
      const { chainId } = await agent.importPage("page.html");
      const { asset } = await studio.upload("page.html", html);
      const compareWithHttp = (name, getInput, callHttp, runCount) =>
        compareTool(
          `${name} against HTTP, ${byteCount / 1000} KB page`,
          (index) => agent.call(name, getInput(index), { timeout: 300_000 }),
          callHttp,
          runCount,
        );
      const getOriginal = () => ({ chainId, cardId: "original" });
      const createEdit = (index) => ({
        summary: "Changed the padding.",
        edits: [{ search: "padding: 24px;", replace: `padding: ${25 + index}px;` }],
      });
      await studio.get(`/chains/${chainId}/page`);

      await compareWithHttp(
        "import_page",
        () => ({ source: "page.html" }),
        async () => studio.post("/agents/chains", { page: (await studio.upload("page.html", html)).asset }),
      );
      await compareWithHttp("get_chain", getOriginal, () => studio.get(`/chains/${chainId}`));
      await compareWithHttp("list_files", getOriginal, () => studio.get(`/assets/${asset}/files`));
      await compareWithHttp("read_file", getOriginal, () => studio.get(`/assets/${asset}/text`));
      await compareWithHttp("get_css_rules", getOriginal, () => studio.get(`/assets/${asset}/rules`));
      await compareWithHttp(
        "export_page",
        (index) => ({ chainId, format: "html", to: `${byteCount}-${index}.html` }),
        async (index) =>
          writeFileSync(join(cwd, `${index}.html`), await studio.get(`/assets/${asset}/export`), { flush: true }),
      );
      await compareWithHttp(
        "inspect_element",
        () => ({ chainId, selector: "h1" }),
        () => studio.post(`/assets/${asset}/inspect`, { selector: "h1" }),
        3,
      );
      await compareWithHttp(
        "get_screenshot",
        (index) => ({ chainId, width: 1280 + index }),
        (index) => studio.get(`/assets/${asset}/screenshot?width=${1280 + index}`),
        3,
      );
      await compareWithHttp(
        "edit_page",
        (index) => ({ ...getOriginal(), ...createEdit(index) }),
        (index) => studio.post(`/chains/${chainId}/agent-edit`, { agent: "Benchmark", ...createEdit(index) }),
        3,
      );
      if (byteCount > 8_000) continue;

      // Both sides get the same stored audit, so this compares only what the tool adds to it.
      const startAudit = () => studio.post(`/chains/${chainId}/audit?wait=true`);
      await startAudit();
      await compareWithHttp("audit_page", getOriginal, startAudit);
      const settings = { code_model: "builtin:fix", vision_model: "builtin:audit" };
      await compareWithHttp(
        "iterate_page",
        () => ({ ...getOriginal(), code_model: "builtin:fix" }),
        () => studio.post(`/chains/${chainId}/iterate?wait=true`, { settings }),
        3,
      );
    }

    const { id: workflowId } = await studio.post("/workflows", {
      nodes: [{ id: "type", type: "typeset" }],
      edges: [],
      inputs: [{ name: "text", nodeId: "type", field: "text" }],
    });
    const createInputs = (index) => ({ inputs: { text: `Edition ${index}` } });
    await compareTool(
      "run_workflow against HTTP",
      (index) => agent.call("run_workflow", { workflowId, ...createInputs(index) }),
      (index) => studio.post(`/workflows/${workflowId}/runs?wait=true`, createInputs(index)),
    );
    const workflows = await studio.get("/workflows");
    for (const [name, suffix] of Object.entries({ list_workflows: "", list_chains: "/chains" }))
      await compareTool(
        `${name} against HTTP, ${workflows.length} workflows`,
        () => agent.call(name),
        async () => {
          for (const { id } of await studio.get("/workflows")) await studio.get(`/workflows/${id}${suffix}`);
        },
      );
  } finally {
    await agent.close();
  }
});
