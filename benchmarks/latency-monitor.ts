import { once } from "node:events";
import { Worker } from "node:worker_threads";

/** The maximum latency of a request while the server does other work. */
export const MAX_LATENCY_MS = 250;

/** Polls in a thread of its own, because the benchmark's thread is busy with large bodies and the fake models. */
const POLLER_SOURCE = `
const { get } = require("node:http");
const { parentPort, workerData: { url, intervalMs } } = require("node:worker_threads");
const sendRequest = () => new Promise((resolve) => get(url, (response) => response.resume().on("end", resolve)));
(async () => {
  let isStopped = false;
  let maxLatencyMs = 0;
  parentPort.once("message", () => (isStopped = true));
  await sendRequest();
  parentPort.postMessage("ready");
  while (!isStopped) {
    const startTime = performance.now();
    await sendRequest();
    maxLatencyMs = Math.max(maxLatencyMs, performance.now() - startTime);
    await new Promise((resolve) => setTimeout(resolve, intervalMs));
  }
  parentPort.postMessage(maxLatencyMs);
})();`;

/** Runs `action`, and returns its result and duration, and the highest latency of a health request during it. */
export async function measureLatency(studio, action, intervalMs = 10) {
  const workerData = { url: `${studio.url}/api/health`, intervalMs };
  const poller = new Worker(POLLER_SOURCE, { eval: true, execArgv: [], workerData });
  try {
    await once(poller, "message");
    const startTime = performance.now();
    const result = await action();
    const durationMs = performance.now() - startTime;
    poller.postMessage("stop");
    const [maxLatencyMs] = await once(poller, "message");
    return { result, durationMs, maxLatencyMs };
  } finally {
    await poller.terminate();
  }
}
