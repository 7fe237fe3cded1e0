import { createShopPage, withFixture } from "./fixture";
import { measureTime, reportResult } from "./measure";

const ROUND_COUNT = 3;
/** Real model calls take several times longer, so rendering is an even smaller fraction of the total time. */
const CALL_DURATION_MS = 2_000;

await withFixture(async ({ studio, fake, startChain }) => {
  const html = createShopPage(16 * 1024);
  await startChain(html);
  let edition = 0;
  function getReply({ system }) {
    if (system.includes("choosing between")) return "Winner: A";
    const score = 50 + edition;
    if (system.includes("You review"))
      return `Clear.\n\n1. Enlarge the headline.\n\nScores: goal ${score}, layout ${score}, type ${score}, colour ${score}, phone ${score}`;
    return `Summary: Renumbered it.\n\n<<<<<<< SEARCH\nEdition A${edition}\n=======\nEdition A${++edition}\n>>>>>>> REPLACE`;
  }
  fake.setScript((call) => ({ text: getReply(call), delayMs: CALL_DURATION_MS }));

  const value = await measureTime(async () => {
    const chain = await studio.post("/chains?wait=true", { html, auto: { rounds: ROUND_COUNT } });
    if (chain.iterations.length !== ROUND_COUNT)
      throw new Error(
        `Auto made ${chain.iterations.length} cards; expected ${ROUND_COUNT}. Outcome: ${chain.autoOutcome}`,
      );
  });
  // The critical path is one critique call, then one code call and one comparison call per round.
  const baseline = (1 + 2 * ROUND_COUNT) * CALL_DURATION_MS;
  reportResult({
    name: `Auto, ${ROUND_COUNT} rounds of simulated calls, against their critical path`,
    value,
    baseline,
  });
});
