import {
  ArrowDownToLine,
  ArrowLeftToLine,
  ArrowRightToLine,
  ArrowUpToLine,
  Columns2,
  Scan,
  SquareRoundCorner,
  UnfoldHorizontal,
  UnfoldVertical,
} from "lucide-react";
import { type ReactElement, useState } from "react";
import { IconButton } from "../../../ui/Button";
import { FieldGroup, FieldRow } from "../controls/fields";
import styles from "../PageEditor.module.css";
import { KeywordField, LengthField, StyleColorField } from "./style-fields";
import type { SectionProps } from "./TextSection";

const SIDE_ICONS = { top: ArrowUpToLine, bottom: ArrowDownToLine, left: ArrowLeftToLine, right: ArrowRightToLine };
const ITEM_ALIGNMENTS = { normal: "Default", "flex-start": "Start", center: "Centre", "flex-end": "End" };

/** Two fields for opposite sides, or one for each side. It starts with four if opposite sides differ. */
function SpacingRow({ editing, label }: Pick<SectionProps, "editing"> & { label: "Padding" | "Margin" }): ReactElement {
  const property = label.toLowerCase();
  const getSide = (side: string): string | undefined => editing.element.styles[`${property}-${side}`];
  const [hasFourSides, setHasFourSides] = useState(
    getSide("top") !== getSide("bottom") || getSide("left") !== getSide("right"),
  );
  const props = { editing, min: label === "Margin" ? -10_000 : 0 };
  return (
    <FieldRow label={label}>
      <div className={styles.sides}>
        {hasFourSides ? (
          Object.entries(SIDE_ICONS).map(([side, icon]) => (
            <LengthField
              key={side}
              {...props}
              label={`${label} ${side}`}
              icon={icon}
              properties={[`${property}-${side}`]}
            />
          ))
        ) : (
          <>
            <LengthField
              {...props}
              label={`${label} top and bottom`}
              icon={UnfoldVertical}
              properties={[`${property}-top`, `${property}-bottom`]}
            />
            <LengthField
              {...props}
              label={`${label} left and right`}
              icon={UnfoldHorizontal}
              properties={[`${property}-left`, `${property}-right`]}
            />
          </>
        )}
      </div>
      <IconButton
        icon={Scan}
        label={`Set each side's ${property}`}
        aria-pressed={hasFourSides}
        onClick={() => setHasFourSides(!hasFourSides)}
      />
    </FieldRow>
  );
}

export function BoxSection({ editing, theme }: SectionProps): ReactElement {
  const { styles: values, isSvg, hasOwnText, tagName } = editing.element;
  const isShape = isSvg && tagName !== "svg";
  return (
    <FieldGroup title={isShape ? "Shape" : "Box"}>
      <FieldRow label="Colour">
        <StyleColorField
          editing={editing}
          label={isShape ? "Shape colour" : "Background colour"}
          property={isShape ? "fill" : "background-color"}
          swatches={theme.colors}
          showsContrast={hasOwnText && !isSvg && editing.activeProperty === "background-color"}
        />
      </FieldRow>
      {!isShape && (
        <>
          <SpacingRow editing={editing} label="Padding" />
          <SpacingRow editing={editing} label="Margin" />
          <FieldRow label="Corners">
            <LengthField
              editing={editing}
              label="Corner radius"
              icon={SquareRoundCorner}
              properties={["border-radius"]}
            />
          </FieldRow>
        </>
      )}
      {/flex|grid/.test(values.display ?? "") && (
        <>
          <FieldRow label="Layout">
            <KeywordField
              editing={editing}
              label="Distribution of the children"
              property="justify-content"
              options={{ ...ITEM_ALIGNMENTS, "space-between": "Spread" }}
            />
            <KeywordField
              editing={editing}
              label="Alignment of the children"
              property="align-items"
              options={{ ...ITEM_ALIGNMENTS, stretch: "Stretch" }}
            />
          </FieldRow>
          <FieldRow label="Spacing">
            <LengthField
              editing={editing}
              label="Spacing between the children"
              icon={Columns2}
              properties={["column-gap", "row-gap"]}
            />
          </FieldRow>
        </>
      )}
    </FieldGroup>
  );
}
