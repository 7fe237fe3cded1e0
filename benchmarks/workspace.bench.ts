import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createLogoWorkflow } from "../integration-tests/support/logo-workflow";
import { runCommand, spawnStudio } from "../integration-tests/support/process";
import { getMedian, measureMedianTime, measureTime, reportResult } from "./measure";

const rootDirectory = mkdtempSync(join(tmpdir(), "burnish-bench-"));

/** Creates `workflowCount` workflows in `dir`. Each references 50 unique assets from a node that is never run. */
async function seedWorkspace(dir, workflowCount) {
  const studio = await spawnStudio(dir);
  for (let workflowIndex = 0; workflowIndex < workflowCount; workflowIndex++) {
    const assets = Array.from({ length: 50 }, (_, index) => {
      const content = `${workflowIndex}.${index}`;
      const id = `${createHash("sha256").update(content).digest("hex")}.png`;
      const assetDirectory = join(dir, "artifacts", "assets", id.slice(0, 2));
      mkdirSync(assetDirectory, { recursive: true });
      writeFileSync(join(assetDirectory, id), content);
      return id;
    });
    const file = createLogoWorkflow();
    await studio.post("/workflows", {
      ...file,
      nodes: [...file.nodes, { id: "photos", type: "input-image", data: { assets } }],
    });
  }
  await studio.close();
}

async function measureWorkspace(workflowCount) {
  const dir = join(rootDirectory, String(workflowCount));
  await seedWorkspace(dir, workflowCount);
  const startTimes = [];
  let studio;
  for (let round = 0; round < 5; round++) {
    await studio?.close();
    startTimes.push(
      await measureTime(async () => {
        studio = await spawnStudio(dir);
      }),
    );
  }
  const workflows = await studio.get("/workflows");
  const results = {
    startMs: getMedian(startTimes),
    memoryMiB: Number(execFileSync("ps", ["-o", "rss=", "-p", String(studio.pid)])) / 1024,
    listMs: await measureMedianTime(() => studio.get("/workflows")),
    saveMs: await measureMedianTime(
      async (index) =>
        studio.put(`/workflows/${workflows[index].id}`, await studio.get(`/workflows/${workflows[index].id}`)),
      9,
    ),
    diskUsageMs: await measureMedianTime(() => studio.get("/storage"), 3),
    emptyTrashMs: await measureMedianTime(async (index) => {
      await studio.call("DELETE", `/workflows/${workflows[index].id}`);
      await studio.call("DELETE", "/trash");
    }, 3),
  };
  await studio.close();
  return results;
}

const [smallResults, largeResults] = [await measureWorkspace(100), await measureWorkspace(1000)];
const emptyNodeMs = await measureMedianTime(() => execFileSync(process.execPath, ["-e", ""]));
reportResult({
  name: "Start until listening, 1,000 workflows and 50,000 assets",
  value: largeResults.startMs,
  limit: 500,
});
reportResult({ name: "The same, against an empty Node process", value: largeResults.startMs, baseline: emptyNodeMs });
reportResult({
  name: "Idle memory, before a browser is needed",
  value: largeResults.memoryMiB,
  unit: "MiB",
  limit: 120,
});
for (const [key, name, limit] of [
  ["startMs", "Start", 1.5],
  ["saveMs", "Open and save a workflow", 2],
  ["listMs", "List the library", 12],
  ["diskUsageMs", "Measure the disk", 12],
  ["emptyTrashMs", "Empty the trash", 12],
]) {
  reportResult({
    name: `${name}, 1,000 workflows against 100`,
    value: largeResults[key],
    baseline: smallResults[key],
    limit,
  });
}

const dir = join(rootDirectory, "commands");
mkdirSync(dir);
async function runBurnish(...args) {
  const { code, stderr } = await runCommand([...args, "--dir", dir], { cwd: dir });
  if (code !== 0) throw new Error(`burnish ${args.join(" ")} exited with code ${code}: ${stderr}`);
}
reportResult({
  name: "burnish --help, against an empty Node process",
  value: await measureMedianTime(() => runBurnish("--help")),
  baseline: emptyNodeMs,
});
for (const template of ["pick-a-mark", "logo-kit", "share-cards", "improve-my-page"]) {
  const firstRunMs = await measureTime(() => runBurnish("run", template));
  reportResult({
    name: `burnish run ${template}, again against first`,
    value: await measureMedianTime(() => runBurnish("run", template), 3),
    baseline: firstRunMs,
  });
}
rmSync(rootDirectory, { recursive: true });
