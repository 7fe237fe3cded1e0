import { type composite, layerSchema } from "../../../src/nodes/transform/composite";
import { compositeLayers, type PositionedLayer } from "../../images/composite";
import { fitWithin, getAnchoredBox, intersectBox, scaleSize } from "../../images/geometry";
import { createTransformRunner, getInputItems } from "./transform";

export const runComposite = createTransformRunner<typeof composite>(
  async (base, { layers }, { step, openImage, addFlag }) => {
    const positionedLayers: PositionedLayer[] = [];
    for (const [index, { image }] of getInputItems(step, "layers").entries()) {
      const { position, x, y, size, opacity, blend } = layers[index] ?? layerSchema.parse({});
      if (!image) {
        addFlag(`Layer ${index + 1} failed, and is left out.`);
        continue;
      }
      const source = await openImage(image.asset);
      const anchoredBox = getAnchoredBox(
        size ? fitWithin(source, scaleSize(base, size / 100)) : source,
        base,
        position,
      );
      const box = { ...anchoredBox, left: anchoredBox.left + x, top: anchoredBox.top + y };
      if (intersectBox(box, base)) positionedLayers.push({ source, box, opacity: opacity / 100, blend });
      else addFlag(`Layer ${index + 1} is entirely outside the base image.`);
    }
    return compositeLayers(base, positionedLayers);
  },
);
