import fc from "fast-check";
import { expect, test } from "vitest";
import { workflowSchema } from "../../src/core/workflow/document";
import { analyzeWorkflow } from "../../src/core/workflow/graph";
import { resolveNode } from "../../src/core/workflow/resolve";
import { nodeRegistry } from "../../src/nodes";
import { buildWorkflowFile } from "../support/build-workflow";

const valueArbitrary = fc
  .array(fc.constantFrom("{{input}}", "{{context.tone}}", "\\{{", "{{", "}}", "$&", "$1", "\\", "é"))
  .map((parts) => `<${parts.join("")}>`);
const templatePartsArbitrary = fc.array(
  fc.constantFrom("{{input}}", "{{ words.output }}", "{{context.tone}}", "\\{{input}}", "a{color:red}", "$&", "}}"),
);

test("each variable of any template is interpolated once, and inserted text is not parsed again", () => {
  const property = fc.property(templatePartsArbitrary, valueArbitrary, valueArbitrary, (parts, text, content) => {
    const template = ["{{input}}", ...parts].join("|");
    const file = {
      ...buildWorkflowFile({ words: "input-text", say: ["compose", { template }] }, "words > say"),
      context: { blocks: { tone: { name: "Tone", content, injection: "manual" } } },
    };
    const { nodes, blocks } = analyzeWorkflow(workflowSchema.parse(file), nodeRegistry);
    const { params } = resolveNode(nodes.get("say"), { blocks, readOutput: () => ({ type: "text", text }) });
    const expectedTexts = {
      "{{input}}": text,
      "{{ words.output }}": text,
      "{{context.tone}}": content,
      "\\{{input}}": "{{input}}",
    };
    expect(params.template).toBe([text, ...parts.map((part) => expectedTexts[part] ?? part)].join("|"));
  });
  fc.assert(property, { seed: 11 });
});
