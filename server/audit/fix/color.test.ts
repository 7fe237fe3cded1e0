import { formatHex, oklch, wcagContrast } from "culori";
import fc from "fast-check";
import { expect, test } from "vitest";
import { chooseOpacity, chooseTextColors, findReadableColor } from "./color";

const colorArbitrary = fc
  .tuple(fc.nat(255), fc.nat(255), fc.nat(255))
  .map(([r, g, b]) => formatHex(`rgb(${r},${g},${b})`));

function createText(overrides, paint = {}) {
  return {
    foreground: "#aaaaaa",
    background: "#ffffff",
    requiredRatio: 4.5,
    isSolid: true,
    paint: { ink: [170, 170, 170], backdrop: [255, 255, 255], opacity: 1, ratio: 2.3, layerKey: "", ...paint },
    ...overrides,
  };
}

test("any text color is adjusted to pass on any background", () => {
  const property = fc.property(
    colorArbitrary,
    colorArbitrary,
    (text, background) => wcagContrast(findReadableColor(text, background, 4.5), background) >= 4.5,
  );
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("an adjusted color keeps its hue and changes no more than it must", () => {
  const color = findReadableColor("#e08a6a", "#ffffff", 4.5);
  expect(oklch(color).h).toBeCloseTo(oklch("#e08a6a").h, -0.5);
  expect(wcagContrast(color, "#ffffff")).toBeLessThan(4.7);
});

test("a white label on yellow becomes dark, not a middle gray", () => {
  expect(wcagContrast(findReadableColor("#ffffff", "#ffd400", 4.5), "#ffd400")).toBeGreaterThanOrEqual(9);
});

test("a white label on a mid blue stays white", () => {
  const text = createText({ foreground: "#ffffff", background: "#007bff" }, { ink: [255, 255, 255] });
  expect(chooseTextColors([text])).toEqual(["#ffffff"]);
});

test("one color on two similar backgrounds gets one new color, which passes on both", () => {
  const [first, second] = chooseTextColors([createText({}), createText({ background: "#f0f0f0" })]);
  expect(first).toBe(second);
  expect(wcagContrast(first, "#f0f0f0")).toBeGreaterThanOrEqual(4.5);
});

test("a text that is too transparent for any color gets the lowest opacity that passes", () => {
  const text = createText({ foreground: "#b3b3b3" }, { ink: [0, 0, 0], opacity: 0.3 });
  expect(chooseTextColors([text])).toEqual([undefined]);
  expect(chooseOpacity(text)).toBe("0.6");
});
