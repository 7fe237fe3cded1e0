import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startFakeModels } from "../integration-tests/fake-models";
import { buildWorkflowFile } from "../integration-tests/support/build-workflow";
import { runCommand, spawnStudio } from "../integration-tests/support/process";
import { CRITIQUE, createShopPage } from "./fixture";
import { getMedian, measureTime, reportResult } from "./measure";

const ROUND_COUNT = 3;
const GOAL = "Sell coffee";
const CODE_REPLY = "Summary: Renumbered.\n\n<<<<<<< SEARCH\nEdition A0\n=======\nEdition A1\n>>>>>>> REPLACE";

const rootDirectory = mkdtempSync(join(tmpdir(), "burnish-bench-"));
const fake = await startFakeModels(({ system }) => (system.includes("You review") ? CRITIQUE : CODE_REPLY));
let inputCount = 0;

/** Each input is different, so that no result is reused. */
const createPage = () => createShopPage(16 * 1024, { extraHtml: `<p>Batch ${++inputCount}</p>` });

function createWorkflow() {
  const items = Array.from({ length: 50 }, () => `item ${++inputCount}`);
  const nodes = { items: ["input-list", { items }], fan: "fanout", write: ["text", { prompt: "{{fan.each}}" }] };
  return buildWorkflowFile({ ...nodes, all: "collect" }, "items > fan > write > all");
}

async function runBurnish(dir, [command, ...options], fileName, content) {
  writeFileSync(join(dir, fileName), content);
  const args = [command, fileName, ...options, "--dir", dir];
  const { code, stdout, stderr } = await runCommand(args, { cwd: dir, env: fake.getEnv() });
  // `audit` exits with 1 if it has findings.
  if (!stdout || code > (command === "audit" ? 1 : 0))
    throw new Error(`burnish ${args.join(" ")} exited with code ${code}: ${stderr}`);
}

const JOBS = {
  "burnish iterate, a page of 16 KB": {
    runByCommand: (dir) => runBurnish(dir, ["iterate", "--goal", GOAL], "page.html", createPage()),
    runByHttp: (studio) => studio.post("/chains?wait=true", { html: createPage(), settings: { overall_goal: GOAL } }),
  },
  "burnish audit, a page of 16 KB": {
    runByCommand: (dir) => runBurnish(dir, ["audit"], "page.html", createPage()),
    async runByHttp(studio) {
      const { asset } = await studio.upload("page.html", createPage());
      await studio.post(`/assets/${asset}/audit?wait=true`, {});
    },
  },
  "burnish run, 50 model calls": {
    runByCommand: (dir) => runBurnish(dir, ["run", "--json"], "workflow.json", JSON.stringify(createWorkflow())),
    runByHttp: (studio) => studio.run(createWorkflow()),
  },
};

async function withStudio(action) {
  const studio = await spawnStudio(mkdtempSync(join(rootDirectory, "studio-")), fake.getEnv());
  await action(studio).finally(studio.close);
}

/** Alternates the two, so that both see the same speed of the machine. */
async function compareTimes(name, action, baselineAction) {
  const [times, baselineTimes] = [[], []];
  for (let round = 0; round < ROUND_COUNT; round++) {
    times.push(await measureTime(action));
    baselineTimes.push(await measureTime(baselineAction));
  }
  reportResult({ name, value: getMedian(times), baseline: getMedian(baselineTimes) });
}

try {
  for (const [name, { runByCommand, runByHttp }] of Object.entries(JOBS)) {
    await compareTimes(
      `${name}, alone, against starting a server, the same work over HTTP and stopping it`,
      () => runByCommand(mkdtempSync(join(rootDirectory, "command-"))),
      () => withStudio(runByHttp),
    );
    await withStudio(async (studio) => {
      await runByHttp(studio);
      await compareTimes(
        `${name}, beside a running studio, against the same work over HTTP`,
        () => runByCommand(studio.dir),
        () => runByHttp(studio),
      );
    });
  }
} finally {
  await fake.close();
  rmSync(rootDirectory, { recursive: true });
}
