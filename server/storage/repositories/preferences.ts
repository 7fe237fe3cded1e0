import { type Preferences, preferencesSchema } from "../../../src/core/preferences";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

export class PreferenceStore {
  constructor(private readonly db: Database) {}

  get(): Preferences {
    const row = this.db.get<{ document: string }>("SELECT document FROM preferences");
    // `parse` adds the defaults of the preferences that were never stored.
    return preferencesSchema.parse(
      parseJsonColumn(preferencesSchema, row?.document ?? "{}", "preferences.document", 1),
    );
  }

  set(preferences: Preferences): void {
    this.db.run("INSERT OR REPLACE INTO preferences VALUES (1, ?)", JSON.stringify(preferences));
  }
}
