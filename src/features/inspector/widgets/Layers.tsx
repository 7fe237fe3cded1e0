import { type ReactElement, useState } from "react";
import type { ImageValue } from "../../../core/values";
import { getFieldHints } from "../../../core/workflow/fields";
import { type Layer, layerSchema } from "../../../nodes/transform/composite";
import { Thumbnail } from "../../results/Thumbnail";
import { getHalfWidthFields } from "../field-layout";
import inspectorStyles from "../inspector.module.css";
import { type ControlProps, useSourceImages, type WidgetProps } from "./widget";
import styles from "./widgets.module.css";

const LAYER_FIELDS = getFieldHints(layerSchema) as [keyof Layer, ControlProps["hint"]][];
const HALF_WIDTH_FIELDS = getHalfWidthFields(LAYER_FIELDS);
const DEFAULT_LAYER = layerSchema.parse({});

interface LayersProps extends WidgetProps<Layer[]> {
  /** Passed as a prop to avoid an import cycle, because `Control` renders `Layers`. */
  Control(props: ControlProps): ReactElement;
}

export function Layers(props: LayersProps): ReactElement {
  return <LayerSettings {...props} images={useSourceImages(props.node, props.name)} />;
}

/** Edits one layer at a time. A layer without an entry in `images` is displayed as its number. */
export function LayerSettings(props: Omit<LayersProps, "id" | "isInvalid"> & { images: ImageValue[] }): ReactElement {
  const { node, name, value, onChange, Control, images } = props;
  const layerCount = Math.max(images.length, node.wires.filter((wire) => wire.targetHandle === name).length);
  const [requestedIndex, setRequestedIndex] = useState(0);
  const [invalidField, setInvalidField] = useState<keyof Layer>();
  const selectedIndex = Math.min(requestedIndex, layerCount - 1);
  if (layerCount === 0) return <p className={styles.help}>No layer is wired in yet.</p>;
  const layers = Array.from(
    { length: Math.max(layerCount, value.length) },
    (_, index) => value[index] ?? DEFAULT_LAYER,
  );

  // Do not store an invalid value: it would fail validation for the entire array and reset every layer's settings.
  function updateLayer(field: keyof Layer, nextValue: unknown): void {
    const { data } = layerSchema.safeParse({ ...layers[selectedIndex], [field]: nextValue });
    setInvalidField(data ? undefined : field);
    if (data) onChange(layers.with(selectedIndex, data));
  }
  return (
    <>
      <div className={styles.layers}>
        {[...layers.keys()].slice(0, layerCount).map((index) => (
          <button
            key={index}
            type="button"
            className={styles.thumbnail}
            aria-label={`Layer ${index + 1}`}
            aria-pressed={index === selectedIndex}
            onClick={() => setRequestedIndex(index)}
          >
            {images[index] ? <Thumbnail value={images[index]} width={96} /> : index + 1}
          </button>
        ))}
      </div>
      <div key={selectedIndex} className={inspectorStyles.fields} onBlurCapture={() => setInvalidField(undefined)}>
        {LAYER_FIELDS.map(([field, hint]) => (
          <div key={field} className={inspectorStyles.param} data-half-width={HALF_WIDTH_FIELDS.has(field)}>
            <Control
              node={node}
              name={field}
              hint={hint}
              value={layers[selectedIndex]?.[field]}
              error={field === invalidField ? "Out of range" : undefined}
              onChange={(nextValue) => updateLayer(field, nextValue)}
            />
          </div>
        ))}
      </div>
    </>
  );
}
