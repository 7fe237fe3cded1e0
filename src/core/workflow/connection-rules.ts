import type { Wire } from "./document";
import type { InputPort, OutputPort, PortType, Shape } from "./ports";

export interface ConnectionError {
  message: string;
  needsFanOut?: boolean;
}

const TYPE_LABELS: Record<PortType, string> = {
  text: "text",
  data: "data",
  image: "an image",
  page: "a page",
  context: "context blocks",
};

const CONVERSION_HINTS: Partial<Record<`${PortType}>${PortType}`, string>> = {
  "page>image": "Put a Render between them.",
  "text>image": "Put Generate image between them.",
  "image>text": "Put Vision between them to describe it.",
  "page>text": "Put Vision between them to describe it.",
  "text>page": "Put Iterate between them to write one.",
  "text>data": "Add output fields to the source node, so that it outputs data.",
};

export function describeTypes(types: readonly PortType[]): string {
  return new Intl.ListFormat("en", { type: "disjunction" }).format(types.map((type) => TYPE_LABELS[type]));
}

/** Returns an error if `port` does not accept a value of `shape`. */
export function checkPortShape(shape: Shape, port: InputPort): ConnectionError | undefined {
  if (!shape.types.some((type) => port.types.includes(type))) {
    const conversionHint = shape.types
      .flatMap((from) => port.types.map((to) => CONVERSION_HINTS[`${from}>${to}`]))
      .find(Boolean);
    const message = `“${port.label}” takes ${describeTypes(port.types)}, and this is ${describeTypes(shape.types)}.`;
    return { message: conversionHint ? `${message} ${conversionHint}` : message };
  }
  if (port.cardinality === "one" && (shape.depth ?? 0) > 0) {
    return {
      message: `“${port.label}” takes one value, and this is a list. Put a Fan-out between them.`,
      needsFanOut: true,
    };
  }
  if (port.cardinality === "list" && shape.depth === 0) {
    return { message: `“${port.label}” takes a list, and this is one value. Gather several with Collect first.` };
  }
  return undefined;
}

/** Returns an error if `port` cannot accept `wire` in addition to the node's `existingWires`. */
export function checkPortOccupancy(
  wire: Wire,
  port: InputPort,
  existingWires: readonly Wire[],
): ConnectionError | undefined {
  const portWires = existingWires.filter((other) => other.targetHandle === port.id);
  if (portWires.some((other) => other.source === wire.source && other.sourceHandle === wire.sourceHandle)) {
    return { message: "These two are already wired." };
  }
  if (portWires.length > 0 && !port.multiple) {
    return {
      message: `“${port.label}” takes one wire and is already connected. Remove that wire, or combine both with Collect.`,
    };
  }
  return undefined;
}

export function checkPortMode(
  port: InputPort | OutputPort,
  usedPorts: readonly (InputPort | OutputPort)[],
): ConnectionError | undefined {
  if (!port.mode || usedPorts.every((other) => !other.mode || other.mode === port.mode)) return undefined;
  return {
    message: "A node uses either its “each” port or its numbered ports, not both. Remove the other wires first.",
  };
}
