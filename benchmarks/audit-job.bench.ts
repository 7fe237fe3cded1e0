import { setTimeout as sleep } from "node:timers/promises";
import { createShopPage, withFixture } from "./fixture";
import { getMedian, measureMedianTime, measureTime, reportResult } from "./measure";

const ROUND_COUNT = 7;
/** The step starts at another point of the audit in each round. */
const DELAY_STEP_MS = 250;

await withFixture(async ({ studio, startChain }) => {
  const { id, runStep } = await startChain(createShopPage(16 * 1024));
  const getLastCard = async () => (await studio.get(`/chains/${id}`)).iterations.at(-1);
  const auditPage = (asset, query = "?wait=true") => studio.post(`/assets/${asset}/audit${query}`, {});
  const [idleTimes, busyTimes, auditTimes] = [[], [], []];
  await runStep();
  for (let round = 0; round < ROUND_COUNT; round++) {
    await sleep(1_000);
    idleTimes.push(await measureTime(runStep));
    const { page } = await getLastCard();
    await sleep(1_000);
    await auditPage(page, "");
    await sleep(round * DELAY_STEP_MS);
    busyTimes.push(await measureTime(runStep));
    await auditPage(page);
    const { page: nextPage } = await getLastCard();
    auditTimes.push(await measureTime(() => auditPage(nextPage)));
  }
  reportResult({
    name: "A step with an instant model during an audit, against one without",
    value: getMedian(busyTimes),
    baseline: getMedian(idleTimes),
  });
  const { page } = await getLastCard();
  reportResult({
    name: "A stored audit, against the first audit of that page",
    value: await measureMedianTime(() => auditPage(page)),
    baseline: getMedian(auditTimes),
    limit: 0.01,
  });
  for (let cardIndex = 0; cardIndex < 85; cardIndex++) await runStep({ replyType: "no-change" });
  reportResult({
    name: "The badges of a chain of 100 cards, against the chain",
    value: await measureMedianTime(() => studio.get(`/chains/${id}/audits`)),
    baseline: await measureMedianTime(() => studio.get(`/chains/${id}`)),
  });
});
