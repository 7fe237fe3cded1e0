import { ALargeSmall, SwatchBook } from "lucide-react";
import { type ReactElement, useState } from "react";
import { useStore } from "zustand";
import type { Theme, ThemeEntry } from "../../core/editing/theme";
import { formatCount } from "../../core/format";
import { openSiteBrand } from "../../editor/brand/kit-dialog";
import { getEditDraft } from "../../editor/drafts/edit-drafts";
import { Button } from "../../ui/Button";
import { EmptyState } from "../../ui/status";
import { ColorField } from "./controls/ColorField";
import { FontSelect } from "./controls/FontSelect";
import { FieldGroup, NumberField, TextField } from "./controls/fields";
import styles from "./PageEditor.module.css";
import type { PageEditor } from "./page-editor";
import { useTheme } from "./use-page-editor";

const INITIAL_ROW_COUNT = 10;
const SIZE_PATTERN = /^([\d.]+)([a-z%]+)$/i;

interface ThemeRowProps {
  entry: ThemeEntry;
  /** The entry's value, with the edits that the list does not have yet. */
  value: string;
  theme: Theme;
  onChange(value: string): void;
  onEnd(): void;
}

function ColorRow({ entry, theme, ...props }: ThemeRowProps): ReactElement {
  return <ColorField {...props} label="Theme colour" variable={entry.variables[0]} swatches={theme.colors} />;
}

function FontRow({ entry, value, theme, onChange, onEnd }: ThemeRowProps): ReactElement {
  function chooseFont(family: string): void {
    onChange(family);
    onEnd();
  }
  return (
    <FontSelect label={`Theme font ${entry.value}`} family={value} siteFonts={theme.fonts} onChange={chooseFont} />
  );
}

/** A size that is no plain length, such as `clamp(…)`, is edited as text. */
function SizeRow({ entry, value, onChange, onEnd }: ThemeRowProps): ReactElement {
  const [, number, unit = ""] = SIZE_PATTERN.exec(value) ?? [];
  const props = { label: `Theme size ${entry.value}`, onEnd };
  if (!SIZE_PATTERN.test(entry.value))
    return (
      <TextField {...props} value={value} onChange={(size) => CSS.supports("font-size", size) && onChange(size)} />
    );
  const step = /^(px|pt|%)$/.test(unit) ? 1 : 0.05;
  return (
    <NumberField
      {...props}
      icon={ALargeSmall}
      value={Number(number)}
      unit={unit}
      step={step}
      min={step}
      onChange={(size) => onChange(`${size}${unit}`)}
    />
  );
}

const LISTS = [
  { type: "color", key: "colors", title: "Colours", Row: ColorRow },
  { type: "font", key: "fonts", title: "Fonts", Row: FontRow },
  { type: "size", key: "sizes", title: "Text sizes", Row: SizeRow },
] as const;

/** The list as it was before the edits that the server has not reported yet. */
interface HeldTheme {
  theme: Theme;
  /** The new values, by the value in `theme`. */
  values: Record<string, string>;
  /** The value that the open gesture started from. */
  gestureStart?: { entryValue: string; from: string };
}

/** Lists the colours, fonts and sizes that the site uses. Each can be replaced everywhere. */
export function ThemeTab({ editor }: { editor: PageEditor }): ReactElement {
  const { data, error, isPlaceholderData } = useTheme(editor);
  const isIdle = useStore(editor.store, ({ pendingCount }) => pendingCount === 0);
  const [expandedKeys, setExpandedKeys] = useState<string[]>([]);
  // A row is identified by its value, so a new list would replace the row while its picker is open.
  const [held, setHeld] = useState<HeldTheme>();
  if (held && !held.gestureStart && isIdle && !isPlaceholderData) setHeld(undefined);
  const theme = held?.theme ?? data;
  if (!theme) return <EmptyState>{error?.message ?? "Reading the site's styles…"}</EmptyState>;

  function changeValue(type: "color" | "font" | "size", entryValue: string, to: string): void {
    const isSameGesture = held?.gestureStart?.entryValue === entryValue;
    const from = (isSameGesture ? held.gestureStart?.from : held?.values[entryValue]) ?? entryValue;
    setHeld({
      theme: theme as Theme,
      values: { ...held?.values, [entryValue]: to },
      gestureStart: { entryValue, from },
    });
    editor.applyEdit({
      gestureKey: `${type} ${from}`,
      instruction: `Replace ${from} with ${to} everywhere.`,
      patches: [{ type, from, to }],
    });
  }

  function endGesture(): void {
    editor.endGesture();
    setHeld((current) => current && { ...current, gestureStart: undefined });
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: an Undo in a nested control ends its gesture
    <div
      className={styles.tab}
      data-page-editor
      onKeyDown={(event) => event.defaultPrevented && /^[yz]$/i.test(event.key) && endGesture()}
    >
      <p className={styles.note}>A change here applies to every page, also on hover and in dark mode.</p>
      {LISTS.map(({ type, key, title, Row }) => {
        const entries = expandedKeys.includes(key) ? theme[key] : theme[key].slice(0, INITIAL_ROW_COUNT);
        return (
          <FieldGroup key={key} title={title}>
            {entries.length === 0 && <p className={styles.note}>The site's styles set none.</p>}
            {entries.map((entry) => (
              <div key={entry.value} className={styles.themeRow} title={entry.variables.join(", ")}>
                <Row
                  entry={entry}
                  value={held?.values[entry.value] ?? entry.value}
                  theme={theme}
                  onChange={(value) => changeValue(type, entry.value, value)}
                  onEnd={endGesture}
                />
                <span>{formatCount(entry.count, "use")}</span>
              </div>
            ))}
            {entries.length < theme[key].length && (
              <Button variant="ghost" size="small" onClick={() => setExpandedKeys([...expandedKeys, key])}>
                Show all {theme[key].length} {title.toLowerCase()}
              </Button>
            )}
          </FieldGroup>
        );
      })}
      <Button size="small" icon={SwatchBook} onClick={() => openSiteBrand(getEditDraft(editor.context.target).page)}>
        Make a brand kit from this theme…
      </Button>
    </div>
  );
}
