import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openEventStream } from "../../server/cli/client";
import { requireBrowser } from "../../server/render/browser/find-browser";
import { startFakeModels } from "../fake-models";
import { createPageHtml, createReplyScript, isCodeCall, isReviewCall } from "../iteration/support";
import { buildWorkflowFile } from "../support/build-workflow";
import { spawnStudio } from "../support/process";
import { createTempDirectory } from "../support/studio";

/** Returns a page whose script blocks long enough for the browser to be killed during the render. */
const createSlowPage = (heading) =>
  createPageHtml(heading, { body: "<script>for (let n = 0; n < 1e9; n++);</script>" });

test.skipIf(process.platform === "win32")(
  "killing the browser during a render loses no card or screenshot and repeats no call",
  async () => {
    const directory = createTempDirectory();
    const [launcherPath, launchLogPath] = [join(directory, "browser"), join(directory, "launches")];
    const browserPath = requireBrowser({ process: process.env, file: {} });
    writeFileSync(launcherPath, `#!/bin/sh\necho $$ >> "${launchLogPath}"\nexec "${browserPath}" "$@"\n`, {
      mode: 0o755,
    });
    const readLaunchedPids = () => readFileSync(launchLogPath, "utf8").trim().split("\n").map(Number);

    const fake = await startFakeModels(
      createReplyScript({ code: [createPageHtml("First"), createSlowPage("Second")] }),
    );
    const studio = await spawnStudio(directory, { ...fake.getEnv(), BURNISH_BROWSER: launcherPath });
    const streamController = new AbortController();
    onTestFinished(() => Promise.all([streamController.abort(), studio.close(), fake.close()]));
    async function killBrowserDuring(isRendering, startTask) {
      const previousPids = readLaunchedPids();
      const renderStarted = new Promise((resolve) => {
        void openEventStream(studio, (event) => isRendering(event) && resolve(), streamController.signal);
      });
      await studio.get("/health");
      const taskPromise = startTask();
      await renderStarted;
      await sleep(150);
      process.kill(-previousPids.at(-1), "SIGKILL");
      const result = await taskPromise;
      expect(readLaunchedPids()).toHaveLength(previousPids.length + 1);
      return result;
    }

    const root = await studio.post("/chains?wait=true", { html: createPageHtml("Start") });
    const card = await killBrowserDuring(
      ({ stage }) => stage === "checking",
      () => studio.post(`/iterations/${root.id}/iterate?wait=true`),
    );
    expect(card.html_output).toBe(createSlowPage("Second"));
    expect(
      readFileSync(join(directory, "artifacts", card.artifacts.output_screenshot_filename)).length,
    ).toBeGreaterThan(0);
    expect([isCodeCall, isReviewCall].map((predicate) => fake.calls.filter(predicate).length)).toEqual([2, 2]);

    const { asset } = await studio.upload("slow.html", createSlowPage("Third"));
    const file = buildWorkflowFile({ page: ["input-page", { asset }], render: "render" }, "page > render");
    const run = await killBrowserDuring(
      ({ step }) => step?.nodeId === "render" && step.status === "running",
      () => studio.run(file),
    );
    const controlRun = await studio.run(file, { fresh: true });
    expect([run.status, run.steps.at(-1).outputs]).toEqual(["done", controlRun.steps.at(-1).outputs]);
  },
);
