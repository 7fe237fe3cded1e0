/**
 * Builds a workflow file from a shorthand, such as
 * `buildWorkflowFile({ a: ["input-text", { text: "hi" }], b: "save" }, "a > b.input")`.
 * The path `a > b > c` creates two wires, and `b.input` selects the port `input` of node `b`.
 */
export function buildWorkflowFile(nodes, ...wirePaths) {
  return {
    nodes: Object.entries(nodes).map(([id, spec]) => {
      const [type, data = {}] = [spec].flat();
      return { id, type, data };
    }),
    edges: wirePaths.flatMap((path) => {
      const endpoints = path.split(">").map((endpoint) => endpoint.trim().split("."));
      return endpoints.slice(1).map(([target, targetHandle], index) => {
        const [source, sourceHandle] = endpoints[index];
        return { source, target, targetHandle, sourceHandle: index === 0 ? sourceHandle : undefined };
      });
    }),
  };
}
