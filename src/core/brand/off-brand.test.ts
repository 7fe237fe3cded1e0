import { expect, test } from "vitest";
import { brandKitSchema } from "./kit";
import { findOffBrandValues } from "./off-brand";

const KIT = brandKitSchema.parse({
  name: "Lowtide",
  colors: [
    { name: "Rust", value: "#B5451B" },
    { name: "Cream", value: "#f7f1e6" },
  ],
  fonts: [{ family: "DM Sans" }, { family: "Fraunces", genericFamily: "serif" }],
});

function listReplacements({ colors = [], fonts = [] }, kit = KIT) {
  const toEntries = (values) => values.map((value) => ({ value, count: 1, variables: [] }));
  const findings = findOffBrandValues({ colors: toEntries(colors), fonts: toEntries(fonts), sizes: [] }, kit);
  return findings.map(({ offBrand: { from, name, isClose } }) => [from, name, isClose]);
}

test("a color gets the nearest brand color, unless it differs only by rounding", () => {
  expect(listReplacements({ colors: ["#b5451c", "#c04a20", "#800080"] })).toEqual([
    ["#c04a20", "Rust", true],
    ["#800080", "Rust", false],
  ]);
});

test("black and white count only if the kit has its own version", () => {
  expect(listReplacements({ colors: ["#000000", "#ffffff"] })).toEqual([["#ffffff", "Cream", true]]);
});

test("a font gets the brand font of its class, and code keeps its font", () => {
  expect(listReplacements({ fonts: ["DM Sans 9pt", "Fraunces Variable", "Georgia", "Arial", "Menlo"] })).toEqual([
    ["Georgia", "Fraunces", true],
    ["Arial", "DM Sans", true],
  ]);
});

test("a kit without colors or fonts reports none", () => {
  expect(listReplacements({ colors: ["#800080"], fonts: ["Arial"] }, brandKitSchema.parse({ name: "A" }))).toEqual([]);
});
