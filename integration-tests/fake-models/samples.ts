import sharp from "sharp";
import { revisePage } from "./revise-page";

let sampleCount = 0;

/** Returns a PNG filled with `color`. */
export function createPng(color, width = 64, height = width) {
  return sharp({ create: { width, height, channels: 4, background: color } })
    .png()
    .toBuffer();
}

/** Builds a reply for a Judge node. `scores` is indexed by candidate, with null for a candidate that was not sent. */
export function createJudgeReply(scores) {
  const candidates = scores.flatMap((score, index) =>
    score === null
      ? []
      : [[`candidate_${index}`, { reason: `Reason ${index}`, refinement: `Refinement ${index}`, score }]],
  );
  const winner = scores.indexOf(Math.max(...scores.filter((score) => score !== null)));
  return { json: { ...Object.fromEntries(candidates), reasoning: `Candidate ${winner} is the strongest.`, winner } };
}

/** Returns an image with the aspect ratio of `size` and a quarter of its width. Each call uses a different color. */
export function createSampleImage({ size: [width, height], transparent }) {
  const rgb = (++sampleCount * 0x9e3779) & 0xffffff;
  const color = { r: rgb >> 16, g: (rgb >> 8) & 255, b: rgb & 255, alpha: transparent ? 0.5 : 1 };
  return createPng(color, Math.round(width / 4), Math.round(height / 4));
}

export function createSampleText({ schema, system, text }) {
  sampleCount += 1;
  if (schema) return JSON.stringify(createSampleJson(schema, "answer"));
  if (system.includes("You review a web page"))
    return `Sample review ${sampleCount}.\n\n1. Enlarge the headline.\n2. Add a button above the fold.`;
  if (system.includes("choosing between two versions")) return "Winner: A";
  if (system.includes("You describe a picture")) return `A sample picture ${sampleCount}, in #cc3333.`;
  if (!system.includes("<!doctype html>")) return `Sample reply ${sampleCount}.`;
  const revisedPage = revisePage(text, `Sample page ${sampleCount}`);
  if (revisedPage) return revisedPage;
  return `<!doctype html>
<html lang="en">
<head><meta name="viewport" content="width=device-width, initial-scale=1"><title>Sample</title></head>
<body><main><h1>Sample page ${sampleCount}</h1></main></body>
</html>`;
}

function createSampleJson(schema, name) {
  if (schema.anyOf) return createSampleJson(schema.anyOf[0], name);
  if (schema.enum) return schema.enum[0];
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        Object.entries(schema.properties ?? {}).map(([key, propertySchema]) => [
          key,
          createSampleJson(propertySchema, key),
        ]),
      );
    case "array": {
      const length = Math.min(schema.maxItems ?? Number.POSITIVE_INFINITY, Math.max(schema.minItems ?? 0, 3));
      return Array.from({ length }, (_, index) => createSampleJson(schema.items, `${name} ${index}`));
    }
    case "string":
      return `Sample ${name} (${sampleCount})`;
    case "boolean":
      return true;
    default:
      return Math.round(((schema.minimum ?? 0) + (schema.maximum ?? 0)) / 2);
  }
}

export function getSizeForAspect(aspect, source) {
  if (!aspect || aspect === "auto") return source ? [1024, (1024 * source.height) / source.width] : [1024, 1024];
  const [aspectWidth, aspectHeight] = aspect.split(":").map(Number);
  return [aspectWidth, aspectHeight].map((edge) => edge * 4 * Math.round(256 / Math.max(aspectWidth, aspectHeight)));
}
