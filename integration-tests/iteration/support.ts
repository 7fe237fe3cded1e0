import { addServerHooks, createWorkflowClient } from "../engine/support";
import { revisePage } from "../fake-models/revise-page";
import { buildWorkflowFile } from "../support/build-workflow";

/** Creates a page with no findings. With `long`, it is large enough for edit blocks. With `logs`, it has a script. */
export function createPageHtml(heading, { body = "", head = "", long = false, logs = false } = {}) {
  const paragraphs = Array.from(
    { length: long ? 40 : 1 },
    (_, index) => `<p>Note ${index}: beans from farm ${index} are roasted on the quay.</p>`,
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quay Coffee</title>
<style>h1 { color: #123; }</style>${head}
</head>
<body>
<main>
<h1>${heading}</h1>
${paragraphs.join("\n")}${body}
</main>${logs ? '\n<script>console.log("ready")</script>' : ""}
</body>
</html>`;
}

export const createEditBlock = (search, replace) => `<<<<<<< SEARCH\n${search}\n=======\n${replace}\n>>>>>>> REPLACE`;

export const createCritique = (score) =>
  `Plain but honest.\n\n1. Enlarge the headline.\n2. Add a button.\n\nScores: goal ${score}, layout ${score}, type ${score}, colour ${score}, phone ${score}`;

export const isCodeCall = (call) => call.system.includes("You write the code");
export const isReviewCall = (call) => call.system.includes("You review a web page");
export const isComparisonCall = (call) => call.system.includes("choosing between two versions");

/** Each entry of `replies` is a reply, a function of the call, or a list of them whose last element repeats. */
export function createReplyScript(replies = {}) {
  let versionNumber = 0;
  const code = ({ text }) =>
    revisePage(text, `Version ${++versionNumber}`) ?? createPageHtml(`Version ${versionNumber}`);
  const repliesByKind = { code, review: createCritique(60), comparison: "Winner: A", ...replies };
  const callCounts = { code: 0, review: 0, comparison: 0 };
  return (call) => {
    const kind = isCodeCall(call)
      ? "code"
      : isReviewCall(call)
        ? "review"
        : isComparisonCall(call)
          ? "comparison"
          : undefined;
    if (!kind) return replies.other?.(call);
    const sequence = [repliesByKind[kind]].flat();
    const reply = sequence[Math.min(callCounts[kind]++, sequence.length - 1)];
    return typeof reply === "function" ? reply(call) : reply;
  };
}

/** Creates a studio and fake models for one test file. `studio` and `fake` are set in `beforeAll`. */
export function createIterationFixture(...providers) {
  const fixture = {
    studio: undefined,
    fake: undefined,
    createChain: (html, settings = {}) =>
      fixture.studio.post("/chains?wait=true", { html, settings: { overall_goal: "Sell coffee", ...settings } }),
    iterate: (card, settings = {}, bodyFields = {}) =>
      fixture.studio.post(`/iterations/${card.id}/iterate?wait=true`, { settings, ...bodyFields }),
    tryIterate: (card, settings = {}) =>
      fixture.studio.call("POST", `/iterations/${card.id}/iterate?wait=true`, { settings }),
    getChain: (card) => fixture.studio.get(`/chains/${card.chain_id}`),
    getActiveCardIds: async (card) => (await fixture.getChain(card)).iterations.map(({ id }) => id),
    patch: async (path, body) => (await fixture.studio.call("PATCH", path, body)).body,
    /** Resolves with the `chain-job` event of `jobId`, even if it was already emitted. */
    waitForJobEnd(jobId) {
      const { events } = fixture.studio.services;
      const isEndEvent = ({ event }) => event.type === "chain-job" && event.jobId === jobId;
      const pastEntry = events.getEventsSince(events.lastId.replace(/\d+$/, "0")).find(isEndEvent);
      return (
        pastEntry?.event ??
        new Promise((resolve) => events.subscribe((entry) => isEndEvent(entry) && resolve(entry.event)))
      );
    },
  };
  addServerHooks(fixture, providers, createReplyScript());
  return fixture;
}

/** Creates a workflow with a page wired to the Iterate node `it`, and previews it so that the node has an empty chain. */
export async function createPreviewedNode(studio, pageAsset = undefined) {
  const asset = pageAsset ?? (await studio.upload("page.html", createPageHtml("Original"))).asset;
  const nodes = { page: ["input-page", { asset }], it: ["iterate", { overall_goal: "Sell coffee" }] };
  const workflow = createWorkflowClient(
    studio,
    await studio.post("/workflows", buildWorkflowFile(nodes, "page > it.page")),
  );
  await workflow.preview();
  const [chain] = await studio.get(`${workflow.url}/chains`);
  return { workflow, chain };
}
