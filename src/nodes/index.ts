import type { NodeDefinition, NodeRegistry } from "../core/workflow/node-definition";
import { flowNodes } from "./flow";
import { generatorNodes } from "./generator";
import { inputNodes } from "./input";
import { pageNodes } from "./page";
import { saveNodes } from "./save";
import { textNodes } from "./text";
import { transformNodes } from "./transform";
import { visionNodes } from "./vision";

/** All node definitions, in the order in which the palette lists them. */
export const nodeDefinitions = [
  ...inputNodes,
  ...textNodes,
  ...visionNodes,
  ...generatorNodes,
  ...transformNodes,
  ...pageNodes,
  ...flowNodes,
  ...saveNodes,
] as const;

export const nodeRegistry: NodeRegistry = new Map<string, NodeDefinition>(
  nodeDefinitions.map((definition) => [definition.type, definition]),
);
