// A Vitest setup file. It fails a test during which an in-process server sent JSON that does not match the schema in
// the endpoint table, so that the whole suite checks the table against real responses.
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { afterAll, afterEach, expect } from "vitest";
import { findMismatch } from "./find-mismatch";

const CHANNEL_NAME = "burnish:json-response";

const mismatches: string[] = [];

function validateResponse({ request, body, schema }) {
  const mismatch = findMismatch(schema, body);
  if (mismatch) mismatches.push(`${request}: ${mismatch}`);
}

function assertNoMismatches() {
  expect([...new Set(mismatches.splice(0))], "responses that do not match the endpoint table").toEqual([]);
}

subscribe(CHANNEL_NAME, validateResponse);
afterEach(assertNoMismatches);
afterAll(() => {
  unsubscribe(CHANNEL_NAME, validateResponse);
  assertNoMismatches();
});
