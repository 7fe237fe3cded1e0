import {
  ALargeSmall,
  MoveHorizontal,
  MoveVertical,
  TextAlignCenter,
  TextAlignEnd,
  TextAlignJustify,
  TextAlignStart,
} from "lucide-react";
import type { ReactElement } from "react";
import type { Theme } from "../../../core/editing/theme";
import { formatCount } from "../../../core/format";
import { IconButton } from "../../../ui/Button";
import { FontSelect, getFirstFamily, toFontStack } from "../controls/FontSelect";
import { FieldGroup, FieldRow, NumberField } from "../controls/fields";
import { chooseStyle, KeywordField, LengthField, StyleColorField } from "./style-fields";
import type { StyleEditing } from "./use-style-editing";

const MAX_PRESET_COUNT = 12;

const FONT_WEIGHTS = {
  100: "Thin",
  200: "Extra light",
  300: "Light",
  400: "Regular",
  500: "Medium",
  600: "Semibold",
  700: "Bold",
  800: "Extra bold",
  900: "Black",
};

const ALIGNMENTS = [
  { value: "left", label: "Align left", icon: TextAlignStart },
  { value: "center", label: "Centre", icon: TextAlignCenter },
  { value: "right", label: "Align right", icon: TextAlignEnd },
  { value: "justify", label: "Justify", icon: TextAlignJustify },
];

export interface SectionProps {
  editing: StyleEditing;
  theme: Theme;
}

function AlignmentRow({ editing }: Pick<SectionProps, "editing">): ReactElement {
  const { direction, "text-align": alignment = "" } = editing.element.styles;
  const sides = direction === "rtl" ? { start: "right", end: "left" } : { start: "left", end: "right" };
  return (
    <FieldRow label="Align">
      <fieldset aria-label="Text alignment" {...editing.getActivationProps("text-align")}>
        {ALIGNMENTS.map(({ value, ...props }) => (
          <IconButton
            key={value}
            {...props}
            aria-pressed={value === (sides[alignment as "start"] ?? alignment)}
            onClick={() => chooseStyle(editing, "text-align", value)}
          />
        ))}
      </fieldset>
    </FieldRow>
  );
}

export function TextSection({ editing, theme }: SectionProps): ReactElement {
  const { styles, isSvg, hasOwnText } = editing.element;
  const fontStack = styles["font-family"] ?? "";
  const lineHeight = Number.parseFloat(styles["line-height"] ?? "") / Number.parseFloat(styles["font-size"] ?? "");
  const sizePresets = theme.sizes.slice(0, MAX_PRESET_COUNT).map(({ value, count }) => ({
    label: value,
    hint: formatCount(count, "use"),
    run: () => chooseStyle(editing, "font-size", value),
  }));
  return (
    <FieldGroup title="Text">
      <FieldRow label="Font">
        <div {...editing.getActivationProps("font-family")}>
          <FontSelect
            label="Font"
            family={getFirstFamily(fontStack)}
            siteFonts={theme.fonts}
            onChange={(family) => chooseStyle(editing, "font-family", toFontStack(family, fontStack))}
          />
        </div>
      </FieldRow>
      <FieldRow label="Size">
        <LengthField
          editing={editing}
          label="Font size"
          icon={ALargeSmall}
          properties={["font-size"]}
          min={1}
          presets={sizePresets}
        />
        <KeywordField editing={editing} label="Font weight" property="font-weight" options={FONT_WEIGHTS} />
      </FieldRow>
      <FieldRow label="Spacing">
        {!isSvg && (
          <div {...editing.getActivationProps("line-height")}>
            <NumberField
              label="Line height"
              icon={MoveVertical}
              unit="×"
              step={0.05}
              value={Number.isNaN(lineHeight) ? undefined : Number(lineHeight.toFixed(2))}
              placeholder="Auto"
              fallback={1.2}
              onChange={(number) => editing.setStyle(["line-height"], String(number))}
              onEnd={editing.endGesture}
            />
          </div>
        )}
        <LengthField
          editing={editing}
          label="Letter spacing"
          icon={MoveHorizontal}
          properties={["letter-spacing"]}
          min={-100}
          step={0.1}
        />
      </FieldRow>
      <FieldRow label="Colour">
        <StyleColorField
          editing={editing}
          label="Text colour"
          property={isSvg ? "fill" : "color"}
          swatches={theme.colors}
          showsContrast={hasOwnText && !isSvg}
        />
      </FieldRow>
      {!isSvg && styles.display !== "inline" && <AlignmentRow editing={editing} />}
    </FieldGroup>
  );
}
