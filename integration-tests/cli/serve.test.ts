import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { KEYS } from "../fake-models";
import { startStudio } from "../support/studio";
import { createCommandFixture } from "./support";

const { createProject, fake } = await createCommandFixture();

test("the server prints its URL, serves the studio and exits with 0 on SIGINT", async () => {
  const { child, output, completion } = createProject().startCli(["--port", "0", "--no-open"]);
  onTestFinished(() => child.kill());
  await expect.poll(() => output.stdout).toMatch(/^http:\/\/127.0.0.1:\d+\n$/);
  expect(await (await fetch(`${output.stdout.trim()}/w/any`)).text()).toContain("<title>Burnish</title>");
  child.kill("SIGINT");
  expect((await completion).code).toBe(0);
});

test("a second server prints the URL of the running studio, and a port in use is a one-line error", async () => {
  const { dir, url } = await startStudio();
  const { runCli } = createProject();
  expect(await runCli("--no-open", "--dir", dir)).toMatchObject({ code: 0, stdout: `${url}\n` });
  const { port } = new URL(url);
  expect(await runCli("--no-open", "--port", port)).toEqual({
    code: 1,
    stdout: "",
    stderr: `Port ${port} is in use: stop the process that uses it, or choose another with --port.\n`,
  });
});

test("an unwritable --dir is a one-line error", async () => {
  const { runCli, cwd } = createProject({ file: "" });
  const { code, stderr } = await runCli("--no-open", "--dir", join(cwd, "file"));
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^[^.]*--dir\.\n$/)]);
});

test("doctor checks the browser, the keys and the workspace, and changes nothing", async () => {
  const { startCli, dir } = createProject();
  const healthyResult = await startCli(["doctor"]).completion;
  expect(healthyResult).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ok +Browser.*ok +Workspace.*ok +OpenAI/s),
  });
  expect(healthyResult.stdout).not.toContain(KEYS.openai);
  expect(existsSync(dir)).toBe(false);

  const env = { ...fake.getEnv(), OPENAI_API_KEY: "sk-wrong", BURNISH_BROWSER: join(dir, "none") };
  expect(await startCli(["doctor"], { env }).completion).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAILED +Browser +BURNISH_BROWSER.*FAILED +OpenAI/s),
  });
});
