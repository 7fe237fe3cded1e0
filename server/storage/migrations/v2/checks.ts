import type Sqlite from "better-sqlite3";

interface StoredCapture {
  findings: object[];
  notes: string[];
}

/** Version 1 recorded an unfinished audit only as one of these notes. */
const AUDIT_NOTE_PATTERN = /^(There was no time left to measure|Contrast and accessibility were measured in the first)/;
const LOAD_NOTE_PATTERN = /^The page was still loading after/;

/** Adds a `not-checked` finding to each capture in `document` whose notes say that a check did not finish. */
function markUnfinishedChecks(document: string): string {
  return JSON.stringify(
    JSON.parse(document, (key, value: StoredCapture | null) => {
      if (!value || !["input_capture", "output_capture", "originalCapture"].includes(key)) return value;
      const loadNote = value.notes.find((note) => LOAD_NOTE_PATTERN.test(note));
      const message = loadNote ?? value.notes.find((note) => AUDIT_NOTE_PATTERN.test(note));
      if (!message) return value;
      const finding = {
        kind: "not-checked",
        message,
        uncheckedKinds: loadNote ? undefined : ["contrast", "accessibility"],
      };
      return {
        ...value,
        findings: [...value.findings, finding],
        notes: value.notes.filter((note) => !AUDIT_NOTE_PATTERN.test(note)),
      };
    }),
  );
}

/** Converts the notes about unfinished checks to findings. */
export function migrateChecks(sqlite: Sqlite.Database): void {
  sqlite.function("mark_unfinished_checks", markUnfinishedChecks);
  sqlite.exec(`
UPDATE iteration_records SET artifacts = mark_unfinished_checks(artifacts);
UPDATE chains SET state = mark_unfinished_checks(state);
`);
}
