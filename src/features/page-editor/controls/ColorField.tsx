import { Popover, VisuallyHidden } from "radix-ui";
import { type CSSProperties, type ReactElement, type ReactNode, useState } from "react";
import { HexAlphaColorPicker, HexColorPicker } from "react-colorful";
import type { ThemeEntry } from "../../../core/editing/theme";
import { joinLabels } from "../../../core/format";
import { useBrandKit } from "../../../editor/brand/brand-kits";
import { Input } from "../../../ui/form";
import { BrandSwatches, findBrandColor } from "../../brand/BrandSwatches";
import { toHexColor } from "../colors";
import styles from "./Controls.module.css";
import type { GestureProps } from "./fields";
import { useTypedText } from "./use-typed-text";

const MAX_SWATCH_COUNT = 24;
const TRANSPARENT = "#00000000";

interface ColorFieldProps extends GestureProps<string> {
  /** The colors to offer. */
  swatches: ThemeEntry[];
  /** The CSS variable that holds the color. */
  variable?: string;
  /** The columns of a layout's row that the color can be bound to. */
  columns?: [name: string, color: string][];
  onBind?(name: string, color: string): void;
  hasAlpha?: boolean;
  /** Is shown at the end of the field, such as the contrast. */
  accessory?: ReactNode;
}

function Swatch({ color }: { color: string }): ReactElement {
  return <span className={styles.swatch} style={{ "--color": color } as CSSProperties} />;
}

/** A color with a picker. Everything that is picked until the picker closes is one gesture. */
export function ColorField({
  label,
  value,
  onChange,
  onEnd,
  swatches,
  variable,
  columns = [],
  onBind,
  hasAlpha,
  accessory,
}: ColorFieldProps): ReactElement {
  const [pickedColor, setPickedColor] = useState<string>();
  const color = pickedColor ?? toHexColor(value) ?? TRANSPARENT;
  const brandKit = useBrandKit();
  const brandColor = findBrandColor(brandKit, color);
  const isTransparent = color.slice(7) === "00";

  function pickColor(text: string): void {
    const hexColor = toHexColor(text)?.slice(0, hasAlpha ? 9 : 7);
    if (!hexColor) return;
    setPickedColor(hexColor);
    onChange(hexColor);
  }

  function endGesture(): void {
    setPickedColor(undefined);
    onEnd();
  }

  const { inputProps } = useTypedText(color, pickColor, () => {});
  const Picker = hasAlpha ? HexAlphaColorPicker : HexColorPicker;
  return (
    <Popover.Root onOpenChange={(isOpen) => isOpen || endGesture()}>
      <Popover.Trigger className={styles.color}>
        <VisuallyHidden.Root>{label}: </VisuallyHidden.Root>
        <Swatch color={color} />
        <span className={styles.colorValue}>{isTransparent ? "None" : (brandColor?.name ?? color)}</span>{" "}
        <span className={styles.colorName}>
          {brandColor && !isTransparent ? "brand" : variable?.replace(/^--/, "")}
        </span>
        {accessory}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className={styles.picker}
          aria-label={label}
          align="end"
          sideOffset={6}
          collisionPadding={8}
          data-page-editor
          onKeyDown={(event) => event.defaultPrevented && event.key.toLowerCase() === "z" && setPickedColor(undefined)}
        >
          {/* A color that is picked while the field is transparent would stay invisible. */}
          <Picker color={isTransparent && !pickedColor ? "#ffffff" : color} onChange={pickColor} />
          <div className={styles.pickerRow}>
            <Input aria-label="Hex value" className={styles.text} spellCheck={false} {...inputProps} />
            {accessory}
          </div>
          {columns.length > 0 && <p>From a column</p>}
          {columns.map(([name, cell]) => (
            <Popover.Close key={name} className={styles.color} onClick={() => onBind?.(name, cell)}>
              <Swatch color={cell} /> {name}
            </Popover.Close>
          ))}
          <BrandSwatches kit={brandKit} value={color} onChange={pickColor} />
          {swatches.length > 0 && <p>In this site</p>}
          <div className={styles.swatches}>
            {swatches.slice(0, MAX_SWATCH_COUNT).map((swatch) => (
              <button
                key={swatch.value}
                type="button"
                title={joinLabels(swatch.value, swatch.variables[0])}
                aria-pressed={swatch.value === color}
                onClick={() => pickColor(swatch.value)}
              >
                <Swatch color={swatch.value} />
              </button>
            ))}
          </div>
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
