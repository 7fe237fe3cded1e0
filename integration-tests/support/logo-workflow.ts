/** Returns the example workflow from the documentation of the file format. */
export function createLogoWorkflow() {
  return {
    version: 1,
    name: "Logo",
    context: { blocks: { brand: { name: "Brand principles", content: "Warm, plain, open.", injection: "ai-only" } } },
    nodes: [
      { id: "concepts", type: "text", data: { prompt: "Three logo concepts", outputSchema: { prompts: ["string"] } } },
      { id: "fan", type: "fanout", data: { mode: "array", arrayProperty: "prompts" } },
      { id: "draw", type: "generate-image", data: { prompt: "A flat logo: {{input}}" } },
      { id: "all", type: "collect", data: { waitMode: "all" } },
      {
        id: "look",
        type: "vision",
        data: {
          prompt: "Which fits the brand best?",
          outputSchema: { winner: "number", reasoning: "string", refinement: "string" },
        },
      },
      {
        id: "router",
        type: "router",
        data: { selectionProperty: "winner", selectionType: "index", outputCount: 1, contextProperty: "refinement" },
      },
      { id: "refine", type: "edit-image", data: { prompt: "Apply: {{router.context}}" } },
      { id: "save", type: "save", data: { name: "logo" } },
    ],
    edges: [
      { source: "concepts", target: "fan" },
      { source: "fan", sourceHandle: "each", target: "draw", targetHandle: "input" },
      { source: "draw", target: "all", targetHandle: "each" },
      { source: "all", target: "look", targetHandle: "images" },
      { source: "all", target: "router", targetHandle: "candidates" },
      { source: "look", target: "router", targetHandle: "selection" },
      { source: "router", sourceHandle: "winner", target: "refine", targetHandle: "image" },
      { source: "refine", target: "save" },
    ],
  };
}
