import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { readLockOwner } from "../../server/storage/lock";
import { resolveWorkspace } from "../../server/storage/workspace";
import { createApiClient } from "../support/api";
import { connectAgent } from "../support/mcp";
import { spawnStudio } from "../support/process";
import { createTempDirectory } from "../support/studio";

const getStudioUrl = async (agent) => /Studio: (\S+)/.exec(await agent.call("list_chains"))[1];

test("an agent that starts first follows the workspace to the designer's studio, and back when that stops", async () => {
  const cwd = createTempDirectory();
  const dir = join(cwd, "it's a workspace");
  const findOwner = () => readLockOwner(resolveWorkspace(dir));
  const agent = await connectAgent({ cwd, dir, clientOptions: { versionNegotiation: { mode: "auto" } } });
  onTestFinished(agent.close);
  expect(findOwner()).toBeUndefined();
  expect(await getStudioUrl(agent)).toBe(findOwner().url);

  const studio = await spawnStudio(dir);
  onTestFinished(studio.close);
  expect(findOwner()).toEqual({ url: studio.url });
  expect(await getStudioUrl(agent)).toBe(studio.url);

  // These are the arguments that Settings shows.
  const { args } = await studio.get("/agents/launch");
  const otherAgent = await connectAgent({ cwd, dir, args });
  onTestFinished(otherAgent.close);
  expect(await getStudioUrl(otherAgent)).toBe(studio.url);
  await agent.close();
  await studio.close();
  await getStudioUrl(otherAgent);
  expect(findOwner().background).toBe(true);

  await otherAgent.close();
  await expect.poll(findOwner).toBeUndefined();
});

test("a studio that an agent started outlives the agent once a tab has opened it", async () => {
  const cwd = createTempDirectory();
  const agent = await connectAgent({ cwd, dir: cwd });
  onTestFinished(agent.close);
  const url = await getStudioUrl(agent);
  // A tab closes its event stream when it is hidden.
  await (await fetch(`${url}/api/events`)).body.cancel();
  await agent.close();
  // An unused studio would stop within one poll. This one stops when its workspace is deleted.
  await sleep(300);
  expect(await createApiClient(url).get("/health")).toHaveProperty("version");
});
