import { join } from "node:path";
import Database from "better-sqlite3";

/** Copies the card `rootId` in the database until its chain has `cardCount` cards. This avoids one render per card. */
export function seedChain(studio, rootId, cardCount) {
  const database = new Database(join(studio.dir, "artifacts", "burnish.db"));
  const insertCard = database.prepare(
    "INSERT INTO iterations (id, chain_id, parent_id, page, active) SELECT ?, chain_id, ?, page, 1 FROM iterations WHERE id = ?",
  );
  const insertRecord = database.prepare(
    "INSERT INTO iteration_records SELECT ?, input_page, created_at, settings, artifacts, calls FROM iteration_records WHERE id = ?",
  );
  database.transaction(() => {
    for (let index = 1, parentId = rootId; index < cardCount; index++) {
      const id = `${rootId}-${index}`;
      insertCard.run(id, parentId, rootId);
      insertRecord.run(id, rootId);
      parentId = id;
    }
  })();
  database.close();
}
