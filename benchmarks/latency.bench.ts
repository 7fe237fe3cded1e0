import { withFixture } from "./fixture";
import { MAX_LATENCY_MS, measureLatency } from "./latency-monitor";
import { SCENARIOS } from "./latency-scenarios";
import { reportResult } from "./measure";

const SCALES = [1, 10];

for (const [scenarioName, runScenario] of Object.entries(SCENARIOS)) {
  // A new server also shows the cost of the modules that a feature loads on first use.
  await withFixture(async ({ studio, iteratePage }) => {
    for (const scale of SCALES) {
      async function measureAction(actionName, action) {
        const { result, durationMs, maxLatencyMs } = await measureLatency(studio, action);
        const inputName = scale === 1 ? `a tenth of ${scenarioName}` : scenarioName;
        reportResult({
          name: `The slowest other request, ${inputName}, ${actionName} (${Math.round(durationMs)} ms)`,
          value: maxLatencyMs,
          limit: MAX_LATENCY_MS,
        });
        return result;
      }
      await runScenario({ studio, measureAction, iteratePage }, scale);
    }
  });
}
