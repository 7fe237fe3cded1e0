import type { ImageValue, Value } from "../../../src/core/values";
import type { NodeDefinition, NodeParams } from "../../../src/core/workflow/node-definition";
import type { Runner, StepContext } from "../../engine/runner";
import { describeDroppedFrames } from "../../images/animation";
import type { OpenImage } from "../../images/images";
import type { ImageSource } from "../../images/source";
import type { ImageOutput } from "../../images/store-image";
import { getInputValue, getInputValues } from "../inputs";

interface TransformContext<Params> {
  step: StepContext<Params>;
  openImage: OpenImage;
  /** Adds a warning to the step's `details.flags` without failing the step. */
  addFlag(message: string): void;
}

/** Creates a runner that calls `applyTransform` on the `image` input. The output keeps the input's `name`. */
export function createTransformRunner<Definition extends NodeDefinition>(
  applyTransform: (
    source: ImageSource,
    params: NodeParams<Definition>,
    context: TransformContext<NodeParams<Definition>>,
  ) => ImageOutput | Promise<ImageOutput>,
): Runner<Definition> {
  return async (step) => {
    const { asset, name } = getInputValue(step, "image", "image");
    const flags: string[] = [];
    const outputImage = await step.tools.images.createImage(async (openImage) => {
      const source = await openImage(asset);
      const sources = [source];
      const openLayer: OpenImage = async (layerAsset) => {
        const layer = await openImage(layerAsset);
        sources.push(layer);
        return layer;
      };
      const output = await applyTransform(source, step.params, {
        step,
        openImage: openLayer,
        addFlag: (message) => flags.push(message),
      });
      // An unchanged source or an SVG output keeps its animation, so no frames are dropped.
      if (output === source || "content" in output) return output;
      for (const usedSource of sources) flags.push(...(await describeDroppedFrames(step.tools.assets, usedSource)));
      return output;
    }, step.signal);
    return {
      outputs: { output: { ...outputImage, ...(name && { name }) } },
      ...(flags.length > 0 && { details: { flags } }),
    };
  };
}

export interface ImageItem {
  /** Null if the step that produces the item failed. */
  image: ImageValue | null;
  /** The text of the Fan-out item that produced the image. */
  label?: string;
}

/** Returns the images on `port` with lists flattened. Failed items keep their indexes. */
export function getInputItems(step: Pick<StepContext<unknown>, "inputs">, port: string): ImageItem[] {
  function flattenItems(value: Value | null, label?: string): ImageItem[] {
    if (value?.type === "list")
      return value.items.flatMap((item, index) => flattenItems(item, value.labels?.[index] ?? label));
    const [image = null] = getInputValues({ inputs: { [port]: value ? [value] : [] } }, port, "image");
    return [{ image, label }];
  }
  return (step.inputs[port] ?? []).flatMap((value) => flattenItems(value));
}
