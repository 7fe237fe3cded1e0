import { expect, onTestFinished, test } from "vitest";
import { listTextTables } from "../../server/storage/assets/reference-scan";
import { startFakeModels } from "../fake-models";
import { expectReleaseWorkspaceToOpen, extractReleaseWorkspace } from "../server/support";
import { spawnStudio } from "../support/process";
import { expectWorkspaceIntegrity, KILL_AT_WRITE_ENV, readDatabase } from "./invariants";

const dumpDatabase = (dir) =>
  readDatabase(dir, (db) => ({
    version: db.get("PRAGMA user_version").user_version,
    schema: db.all("SELECT sql FROM sqlite_schema"),
    rows: listTextTables(db).map(({ name }) => db.all(`SELECT * FROM "${name}"`)),
  }));

test("a 0.1.0 workspace whose upgrade is killed at any write opens whole, and repeats no call", async () => {
  const fake = await startFakeModels();
  onTestFinished(fake.close);
  const releasedDump = dumpDatabase(extractReleaseWorkspace("0.1.0"));
  let rollbackCount = 0;

  for (let writeCount = 1, hasStarted = false; !hasStarted; writeCount++) {
    const dir = extractReleaseWorkspace("0.1.0");
    const env = { ...fake.getEnv(), ...KILL_AT_WRITE_ENV, KILL_AT_WRITE: String(writeCount) };
    const studio = await spawnStudio(dir, env).catch((error) => {
      expect(error.message).toContain("SIGKILL");
    });
    hasStarted = studio !== undefined;
    await studio?.kill();
    expectWorkspaceIntegrity(dir);

    const dump = dumpDatabase(dir);
    if (dump.version === releasedDump.version) {
      expect(dump, `after a kill at write ${writeCount}`).toEqual(releasedDump);
      rollbackCount++;
    }
    await expectReleaseWorkspaceToOpen(dir, fake);
  }
  expect(rollbackCount).toBeGreaterThan(15);
});
