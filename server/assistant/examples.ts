import type { z } from "zod";
import type { changeSchema } from "../../src/core/workflow/change";

/** Few-shot examples, written by a model. They apply in order, starting from an empty workflow. */
export const EXAMPLES: { request: string; answer: z.input<typeof changeSchema> & { reply: string } }[] = [
  {
    request: "Explore four posters for a calm, hand-made pottery fair and keep the best",
    answer: {
      reply:
        "This writes four poster concepts, draws each, has a Judge pick one and saves it. The fair's character is a context block, so every model step reads it.",
      name: "Pottery fair poster",
      contextBlocks: {
        fair: { name: "The fair", content: "A pottery fair. Calm and hand-made.", injection: "ai-only" },
      },
      addNodes: [
        {
          id: "concepts",
          type: "text",
          title: "Concepts",
          data: {
            prompt:
              "Write four clearly different poster concepts. For each, describe subject, composition, palette and medium in two sentences.",
            outputSchema: { concepts: ["string"] },
          },
        },
        { id: "fan", type: "fanout", data: { arrayProperty: "concepts" } },
        {
          id: "draw",
          type: "generate-image",
          data: { prompt: "A poster, with room for a title: {{input}}", aspect: "2:3" },
        },
        { id: "all", type: "collect" },
        {
          id: "judge",
          type: "judge",
          data: { prompt: "A poster that reads from across a street and feels made by hand." },
        },
        { id: "best", type: "router" },
        { id: "save", type: "save", data: { name: "poster" } },
      ],
      addEdges: [
        { source: "concepts", target: "fan", targetHandle: "input" },
        { source: "fan", sourceHandle: "each", target: "draw", targetHandle: "input" },
        { source: "draw", target: "all", targetHandle: "each" },
        { source: "all", target: "judge", targetHandle: "images" },
        { source: "all", target: "best", targetHandle: "candidates" },
        { source: "judge", target: "best", targetHandle: "selection" },
        { source: "best", sourceHandle: "winner", target: "save", targetHandle: "input" },
      ],
    },
  },
  {
    request: "Keep refining the winner until it scores 90",
    answer: {
      reply: "The winner is now edited and judged for up to three rounds, and the best round is saved.",
      updateNodes: [{ id: "best", data: { contextProperty: "refinement" } }],
      addNodes: [
        { id: "loop", type: "loop", data: { maxRounds: 3 } },
        {
          id: "refine",
          type: "edit-image",
          data: { prompt: "Improve this poster, and keep its composition. {{best.context}} {{loop.feedback}}" },
        },
        {
          id: "score",
          type: "judge",
          data: { prompt: "A poster that reads from across a street and feels made by hand." },
        },
        { id: "until", type: "until", data: { threshold: 90 } },
      ],
      removeEdges: [{ source: "best", target: "save" }],
      addEdges: [
        { source: "best", sourceHandle: "winner", target: "loop", targetHandle: "input" },
        { source: "loop", sourceHandle: "value", target: "refine", targetHandle: "image" },
        { source: "refine", target: "score", targetHandle: "images" },
        { source: "refine", target: "until", targetHandle: "value" },
        { source: "score", target: "until", targetHandle: "verdict" },
        { source: "until", target: "save", targetHandle: "input" },
      ],
    },
  },
];
