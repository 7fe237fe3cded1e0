import { Plus } from "lucide-react";
import type { ReactElement } from "react";
import { hasFontName, stripOpticalSize } from "../../../core/font-names";
import { joinLabels } from "../../../core/format";
import { findBlockKey } from "../../../core/workflow/context";
import { useAllFonts, useBrandKit } from "../../../editor/brand/brand-kits";
import { showPanel } from "../../../editor/session/view";
import { Button, IconButton } from "../../../ui/Button";
import { Checkbox, Input, Select } from "../../../ui/form";
import { useBlocks } from "../../context/use-blocks";
import { getFieldPaths } from "../completions";
import { chooseFonts } from "../FontSection";
import type { WidgetProps } from "./widget";
import styles from "./widgets.module.css";

/** Builds select options from `names`. If `selectedName` is not in `names`, adds it with the suffix "(missing)". */
function buildOptions(emptyLabel: string, names: string[], selectedName: string): Record<string, string> {
  const missingOption =
    selectedName && !names.includes(selectedName) ? { [selectedName]: `${selectedName} (missing)` } : {};
  return { "": emptyLabel, ...Object.fromEntries(names.map((name) => [name, name])), ...missingOption };
}

/** Edits the name of a data field on an input port: a select if the port's schema is known, or else a text input. */
export function PropertyInput({ id, node, hint, value, isInvalid, onChange }: WidgetProps<string>): ReactElement {
  const shape = node.shapes[hint.port ?? "input"];
  const names = shape?.depth === 0 ? getFieldPaths(shape.fields) : [];
  if (names.length > 0)
    return <Select id={id} options={buildOptions("None", names, value)} value={value} onChange={onChange} />;
  return (
    <Input
      id={id}
      aria-invalid={isInvalid}
      spellCheck={false}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}

export function FontSelect({ id, hint, value, onChange }: WidgetProps<string>): ReactElement {
  const fonts = useAllFonts();
  const brandFonts = useBrandKit()?.fonts ?? [];
  const families = fonts.map((font) => (hasFontName(font, value) ? value : stripOpticalSize(font.family)));
  const options = buildOptions(hint.placeholder ?? "Inter", families, value);
  for (const { family, files } of brandFonts)
    options[family] = joinLabels(family, "brand", files.length === 0 && !families.includes(family) && "needs its file");
  async function addFont(): Promise<void> {
    const [font] = await chooseFonts();
    if (font) onChange(font.family);
  }
  return (
    <div className={styles.row}>
      <Select id={id} options={options} value={value} onChange={onChange} />
      <IconButton icon={Plus} label="Add a font…" onClick={addFont} />
    </div>
  );
}

export function BlockCheckboxes({ value, onChange }: WidgetProps<string[]>): ReactElement {
  const blocks = useBlocks();
  const checkedKeys = value.map((name) => findBlockKey(blocks, name) ?? name);
  return (
    <div className={styles.stack}>
      {[...new Set([...Object.keys(blocks), ...checkedKeys])].map((key) => (
        <Checkbox
          key={key}
          checked={checkedKeys.includes(key)}
          onChange={(isChecked) =>
            onChange(isChecked ? [...checkedKeys, key] : checkedKeys.filter((checkedKey) => checkedKey !== key))
          }
        >
          {blocks[key] ? blocks[key].name || key : `${key} (missing)`}
        </Checkbox>
      ))}
      <Button size="small" onClick={() => showPanel("context")}>
        Edit blocks…
      </Button>
    </div>
  );
}
