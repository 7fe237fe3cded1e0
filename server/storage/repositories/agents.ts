import { type CardNotes, cardNotesSchema } from "../../../src/core/agents/card-notes";
import type { Cap } from "../../../src/core/models";
import type { Database } from "../database";
import { parseJsonColumn } from "../json-column";

export class AgentSpendStore {
  constructor(private readonly db: Database) {}

  get(): Cap {
    return this.db.get<Cap>("SELECT calls, dollars FROM agent_spend") ?? { calls: 0, dollars: 0 };
  }

  set({ calls, dollars }: Cap): void {
    this.db.run("INSERT OR REPLACE INTO agent_spend VALUES (1, ?, ?)", calls, dollars);
  }
}

/** A null `cardId` means the chain's Original. */
export class CardNoteStore {
  constructor(private readonly db: Database) {}

  find(chainId: string, cardId: string | null): CardNotes | undefined {
    const sourceId = cardId ?? chainId;
    const sql = "SELECT content FROM card_notes WHERE chain_id = ? AND source_id = ?";
    const row = this.db.get<{ content: string }>(sql, chainId, sourceId);
    return row && parseJsonColumn(cardNotesSchema, row.content, "card_notes.content", sourceId);
  }

  save(chainId: string, cardId: string | null, notes: CardNotes): void {
    this.db.run(
      "INSERT OR REPLACE INTO card_notes VALUES (?, ?, ?)",
      chainId,
      cardId ?? chainId,
      JSON.stringify(notes),
    );
  }
}
