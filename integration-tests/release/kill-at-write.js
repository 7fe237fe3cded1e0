// Preloaded into a server process, which it kills just before a chosen write: a file rename or a database write. A count
// of writes, unlike a delay, gives the same kill points on every machine. It is JavaScript because Node loads it directly.
import { subscribe } from "node:diagnostics_channel";
import fs from "node:fs";
import Sqlite from "better-sqlite3";

/** `KILL_AT_WRITE` counts from the start of the process, and includes each statement of a transaction. */
let remainingWrites = Number(process.env.KILL_AT_WRITE ?? Number.POSITIVE_INFINITY);
let countsTransactionSteps = true;

// This request, to which the server itself responds with 404, starts a count in which a transaction is one write.
subscribe("http.server.request.start", ({ request }) => {
  const [, writeCount] = /^\/api\/kill-at-write\/(\w+)$/.exec(request.url) ?? [];
  if (writeCount) [remainingWrites, countsTransactionSteps] = [Number(writeCount), false];
});

function countCalls(target, methodName, isWrite) {
  const method = target[methodName];
  target[methodName] = function (...args) {
    if (isWrite(this) && --remainingWrites === 0) process.kill(process.pid, "SIGKILL");
    return method.apply(this, args);
  };
}

const isCountedDatabase = ({ memory, inTransaction }) => !memory && (countsTransactionSteps || !inTransaction);
const isCountedStatement = ({ database, readonly, source }) =>
  (!readonly || /^(BEGIN|COMMIT)/.test(source)) && isCountedDatabase(database);

const statementPrototype = Object.getPrototypeOf(new Sqlite(":memory:").prepare("SELECT 1"));
for (const methodName of ["run", "get", "all"]) countCalls(statementPrototype, methodName, isCountedStatement);
countCalls(Sqlite.prototype, "exec", isCountedDatabase);
countCalls(fs, "renameSync", () => true);
