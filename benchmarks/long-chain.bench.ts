import { execFileSync } from "node:child_process";
import { createShopPage, withFixture } from "./fixture";
import { getMedian, measureMedianTime, measureTime, reportResult } from "./measure";

/** Returns the resident MiB of `rootPid` and all its descendants. Shared memory pages count once per process. */
function getProcessTreeMemory(rootPid) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" });
  const rows = table
    .trim()
    .split("\n")
    .map((row) => row.trim().split(/\s+/).map(Number));
  const sumMemory = (processId) =>
    rows.reduce(
      (total, [pid, parentPid, rss]) =>
        total + (pid === processId ? rss : parentPid === processId ? sumMemory(pid) : 0),
      0,
    );
  return sumMemory(rootPid) / 1024;
}

await withFixture(async ({ studio, fake, startChain }) => {
  const { id, runStep } = await startChain(createShopPage(16 * 1024));
  const [memorySamples, stepTimes] = [[], []];
  for (let cardIndex = 0; cardIndex < 200; cardIndex++) {
    stepTimes.push(await measureTime(runStep));
    memorySamples.push(getProcessTreeMemory(studio.pid));
    fake.reset();
  }
  reportResult({
    name: "Memory of server and browser, iterations 151 to 200 against 51 to 100",
    value: getMedian(memorySamples.slice(150)),
    baseline: getMedian(memorySamples.slice(50, 100)),
    unit: "MiB",
    limit: 1.1,
  });

  // A step that changes nothing needs no render, so it extends the chain quickly.
  for (let cardIndex = 200; cardIndex < 500; cardIndex++) await runStep({ replyType: "no-change" });
  const { revision } = await studio.get(`/chains/${id}`);
  await runStep();
  const fetchChain = (query) => fetch(`${studio.url}/api/chains/${id}${query}`).then((response) => response.text());
  const sizes = {
    value: (await fetchChain(`?since=${revision}`)).length / 1024,
    baseline: (await fetchChain("")).length / 1024,
  };
  reportResult({ name: "Sent for one new card of 500, against the whole chain", ...sizes, unit: "KB", limit: 0.02 });
  reportResult({
    name: "Time to fetch it, against the whole chain",
    value: await measureMedianTime(() => fetchChain(`?since=${revision}`)),
    baseline: await measureMedianTime(() => fetchChain("")),
  });
  reportResult({
    name: "Steps with no pause between them, at card 500 against cards 11 to 30",
    value: await measureMedianTime(() => runStep(), 15),
    baseline: getMedian(stepTimes.slice(10, 30)),
    limit: 1.3,
  });
});
