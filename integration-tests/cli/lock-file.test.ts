import { expect, test } from "vitest";
import { packages } from "../../package-lock.json";

test("the lock file has every platform's binaries, and names no registry", () => {
  const lockedNames = new Set(Object.keys(packages).map((path) => path.split("node_modules/").at(-1)));
  const optionalNames = Object.values(packages).flatMap((entry) => Object.keys(entry.optionalDependencies ?? {}));
  expect(optionalNames.filter((name) => !lockedNames.has(name))).toEqual([]);
  expect(Object.values(packages).filter((entry) => entry.resolved)).toEqual([]);
});
