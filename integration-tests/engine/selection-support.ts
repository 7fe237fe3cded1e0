import sharp from "sharp";
import { createJudgeReply, createPng } from "../fake-models";
import { buildWorkflowFile } from "../support/build-workflow";
import { createListNode } from "./support";

/** The red channel identifies each image, and is also its score. */
export const SCORES = { ant: 10, bee: 25, cat: 40, dog: 55, elk: 70, fox: 85 };

async function identifyImage(bytes) {
  const [red] = await sharp(bytes).raw().toBuffer();
  return Object.keys(SCORES).find((name) => Math.abs(SCORES[name] - red) < 5);
}

/** Returns a script that generates the image that the prompt names, scores images by content, and edits nothing. */
export function createModelScript(failingNames = new Set()) {
  return async ({ kind, text, images, schema }) => {
    if (kind === "edit") return images[0];
    if (kind === "generate") {
      const name = Object.keys(SCORES).find((candidateName) => text.includes(candidateName));
      return failingNames.has(name) ? { fail: "quota" } : createPng({ r: SCORES[name], g: 0, b: 0 });
    }
    if (kind !== "vision") return undefined;
    const indexes = [...text.matchAll(/^(?:Candidate|Image) (\d+)/gm)].map((match) => Number(match[1]));
    const names = await Promise.all(images.map(identifyImage));
    const scores = Array(indexes.at(-1) + 1).fill(null);
    for (const [imageIndex, index] of indexes.entries()) scores[index] = SCORES[names[imageIndex]];
    const { json } = createJudgeReply(scores);
    for (const [imageIndex, index] of indexes.entries()) {
      json[`candidate_${index}`].refinement = `Refine ${names[imageIndex]}`;
    }
    return { json: "reasoning" in schema.properties ? json : { winner: json.winner } };
  };
}

export const VISION_SELECTOR = ["vision", { prompt: "Which is best?", outputSchema: { winner: "number" } }];

/** Builds a workflow that generates one image for each name, selects one, edits it and saves it. */
export function buildSelectionWorkflow(names, selector = "judge") {
  const isJudge = selector === "judge";
  return buildWorkflowFile(
    {
      items: createListNode(...names),
      fan: "fanout",
      draw: ["generate-image", { prompt: "{{input}}" }],
      all: "collect",
      judge: selector,
      router: ["router", { contextProperty: isJudge ? "refinement" : "" }],
      refine: ["edit-image", { prompt: isJudge ? "Apply: {{router.context}}" : "Refine" }],
      save: "save",
    },
    "items > fan > draw > all > judge.images",
    "all > router.candidates",
    "judge > router.selection",
    "router.winner > refine.image",
    "refine > save",
  );
}

export async function identifyAsset(studio, { asset }) {
  return identifyImage(await studio.get(`/assets/${asset}`));
}

/** Returns the name of the image that `run` saved, or undefined if it saved none. */
export async function getSavedName(studio, run) {
  const file = run.steps.find(({ nodeId }) => nodeId === "save")?.details?.files?.[0];
  return file && identifyAsset(studio, file);
}

export function getEditedNames(calls) {
  return Promise.all(calls.filter(({ kind }) => kind === "edit").map(({ images }) => identifyImage(images[0])));
}
