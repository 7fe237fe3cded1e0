import { expect, test } from "vitest";
import { buildWorkflowFile } from "../../../integration-tests/support/build-workflow";
import { workflowSchema } from "../../core/workflow/document";
import { analyzeWorkflow } from "../../core/workflow/graph";
import { nodeRegistry } from "../../nodes";
import { findImageCountError, listFormFields } from "./form-fields";

test.each([
  ["resize", 1, undefined],
  ["resize", 2, "This field takes one image, and has 2. Remove the others."],
  ["save", 2, undefined],
])("a field that feeds %s with %i images has the error %s", (type, imageCount, expectedError) => {
  const file = buildWorkflowFile({ logo: "input-image", next: type }, "logo > next");
  const workflow = workflowSchema.parse({ ...file, inputs: [{ name: "logo", nodeId: "logo", field: "assets" }] });
  const [field] = listFormFields(workflow, analyzeWorkflow(workflow, nodeRegistry));
  expect(findImageCountError(field, Array(imageCount).fill({ asset: "a.png" }))).toBe(expectedError);
});
