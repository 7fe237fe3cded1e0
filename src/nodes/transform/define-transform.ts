import type { z } from "zod";
import { defineNode, type NodeDefinition } from "../../core/workflow/node-definition";
import { createOutputPort, imageInput, valuesInput } from "../ports";

type RequiredKeys = "type" | "label" | "summary" | "icon" | "params";

/** Defines a node that calls no model. Unless `definition` overrides the ports, it maps one image to one image. */
export function defineTransform<const Type extends string, Schema extends z.ZodObject>(
  definition: Pick<NodeDefinition<Type, Schema>, RequiredKeys> & Partial<NodeDefinition<Type, Schema>>,
): NodeDefinition<Type, Schema> {
  return defineNode({
    version: 2,
    family: "transform",
    view: "image",
    getInputPorts: () => [imageInput, valuesInput],
    getOutputPorts: () => [createOutputPort("Image", "image")],
    ...definition,
  });
}
