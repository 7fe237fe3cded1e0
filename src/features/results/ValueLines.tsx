import type { ReactElement } from "react";
import { type Json, toJson, type Value } from "../../core/values";
import styles from "./node-views/text.module.css";

/** The maximum number of entries listed per array or object. */
const MAX_ENTRIES = 200;
const HEX_COLOR_PATTERN = /^#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/i;

/** Formats `json` as one line. An object or array becomes its joined values, without keys. */
export function summarizeJson(json: Json): string {
  if (json === null) return "–";
  return typeof json === "object" ? Object.values(json).map(summarizeJson).join(" · ") : String(json);
}

function JsonLines({ json }: { json: Json }): ReactElement {
  if (typeof json === "string" && HEX_COLOR_PATTERN.test(json)) {
    return (
      <p className={styles.color}>
        <i style={{ background: json }} />
        {json}
      </p>
    );
  }
  if (typeof json !== "object" || json === null) return <p className={styles.wrappedText}>{summarizeJson(json)}</p>;
  const entries = Object.entries(json);
  const [firstEntry] = entries;
  if (!firstEntry) return <p className={styles.secondaryText}>Empty</p>;
  // If the only field of an object is an array, omit the field's name.
  if (entries.length === 1 && !Array.isArray(json) && Array.isArray(firstEntry[1]))
    return <JsonLines json={firstEntry[1]} />;
  return (
    <ul className={Array.isArray(json) ? styles.items : styles.fields}>
      {entries.slice(0, MAX_ENTRIES).map(([name, child]) => (
        <li key={name}>
          <span className={styles.secondaryText}>{name}</span>
          <JsonLines json={child} />
        </li>
      ))}
      {entries.length > MAX_ENTRIES && (
        <li className={styles.secondaryText}>and {entries.length - MAX_ENTRIES} more</li>
      )}
    </ul>
  );
}

/** Renders text unchanged, and data as named fields and numbered items instead of raw JSON. */
export function ValueLines({ value }: { value: Value }): ReactElement {
  return <JsonLines json={toJson(value)} />;
}
