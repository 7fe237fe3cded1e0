import { Plus, X } from "lucide-react";
import { type ReactElement, useState } from "react";
import type { OutputSchema } from "../../../core/workflow/output-schema";
import { Button, IconButton } from "../../../ui/Button";
import { Input, Select } from "../../../ui/form";
import { type FieldRow, hasDuplicateName, toRows, toSchema } from "./field-rows";
import type { WidgetProps } from "./widget";
import styles from "./widgets.module.css";

/** Each key is a row's `baseType` and list `depth`, separated by a space. */
const TYPE_LABELS: Record<string, string> = {
  "string 0": "Text",
  "number 0": "Number",
  "boolean 0": "Yes or no",
  "group 0": "Group",
  "string 1": "List of texts",
  "number 1": "List of numbers",
  "group 1": "List of groups",
};

function FieldRowList({ rows, onChange }: { rows: FieldRow[]; onChange(rows: FieldRow[]): void }): ReactElement {
  const [hasAddedRow, setHasAddedRow] = useState(false);
  return (
    <div className={styles.stack}>
      {rows.map((row, index) => {
        const updateRow = (patch: Partial<FieldRow>): void => onChange(rows.with(index, { ...row, ...patch }));
        const type = `${row.baseType} ${row.depth}`;
        const displayName = row.name || "the new field";
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: the name changes while it is typed, so the index is the only stable key
          <div key={index} className={styles.outputField}>
            <Input
              aria-label="Field name"
              placeholder="Name"
              spellCheck={false}
              autoFocus={hasAddedRow}
              aria-invalid={hasDuplicateName(row, rows)}
              value={row.name}
              onChange={(event) => updateRow({ name: event.target.value })}
            />
            <Select
              aria-label={`Type of ${displayName}`}
              options={type in TYPE_LABELS ? TYPE_LABELS : { ...TYPE_LABELS, [type]: "Other list" }}
              value={type}
              onChange={(typeKey) => {
                const [baseType, depth] = typeKey.split(" ");
                updateRow({ baseType: baseType as FieldRow["baseType"], depth: Number(depth) });
              }}
            />
            <IconButton
              icon={X}
              size="small"
              label={`Remove ${displayName}`}
              onClick={() => onChange(rows.toSpliced(index, 1))}
            />
            {hasDuplicateName(row, rows) && <p>Another field has this name, so this one is ignored.</p>}
            {row.baseType === "group" && (
              <FieldRowList rows={row.fields} onChange={(fields) => updateRow({ fields })} />
            )}
          </div>
        );
      })}
      <Button
        size="small"
        icon={Plus}
        onClick={() => {
          setHasAddedRow(true);
          onChange([...rows, { name: "", baseType: "string", depth: 0, fields: [] }]);
        }}
      >
        Add a field
      </Button>
    </div>
  );
}

export function OutputFields({ value, onChange }: WidgetProps<OutputSchema>): ReactElement {
  const [editedRows, setEditedRows] = useState<FieldRow[]>([]);
  // `editedRows` can contain unnamed or duplicate rows that the schema omits, so use it until `value` changes
  // elsewhere, for example through Undo.
  const matchesValue = JSON.stringify(toSchema(editedRows)) === JSON.stringify(value);
  return (
    <FieldRowList
      rows={matchesValue ? editedRows : toRows(value)}
      onChange={(rows) => {
        setEditedRows(rows);
        onChange(toSchema(rows));
      }}
    />
  );
}
