import { parse as parseCss } from "css-tree";
import { describe, expect, test } from "vitest";
import { describeBrandKit } from "../../../src/core/brand/context-block";
import { createEmptyKit } from "../../../src/core/brand/kit";
import { getTokenValue } from "../../../src/core/brand/token-values";
import { readBrandFile, writeBrandFile } from "./brand-files";

const readText = (text, name = "acme.tokens.json") => readBrandFile(Buffer.from(text), name);
const readJson = (json) => readText(JSON.stringify(json));
const listColors = ({ kit }) => Object.fromEntries(kit.colors.map(({ name, value }) => [name, value]));

const DESIGN_MD = `---
name: Lowtide
colors:
  rust: "#B5451B"
  link: "{colors.rust}"
  haze: color-mix(in srgb, white 75%, black)
  sea:
    deep: hsl(180 100% 25%)
typography:
  h1: { fontFamily: Fraunces, fontSize: 48px, fontWeight: 600, lineHeight: 1.1, letterSpacing: -0.02em }
  body: { fontFamily: "DM Sans, sans-serif", fontSize: 1rem }
rounded:
  md: 8px
components:
  button:
    backgroundColor: "{colors.rust}"
    typography: "{typography.body}"
    rounded: "{rounded.md}"
---

## Overview

A pottery by the sea.

## Voice

Warm and plain.

## Shapes

Soft corners.
`;

describe("a DESIGN.md", () => {
  test("gives colors, fonts, a type scale, tokens and prose", async () => {
    const draft = await readText(DESIGN_MD);
    expect(listColors(draft)).toEqual({ rust: "#b5451b", link: "#b5451b", haze: "#bfbfbf", "sea-deep": "#008080" });
    expect(draft).toMatchObject({
      warnings: [],
      kit: {
        name: "Lowtide",
        fonts: [
          { family: "Fraunces", genericFamily: "serif" },
          { family: "DM Sans", genericFamily: "sans-serif" },
        ],
        typeScale: [{ name: "h1", fontSize: "48px", fontWeight: "600", letterSpacing: "-0.02em" }, { name: "body" }],
        voice: "Warm and plain.",
        guidelines: "## Overview\n\nA pottery by the sea.\n\n## Shapes\n\nSoft corners.",
      },
    });
  });

  test("is read the same with CRLF line ends in UTF-16", async () => {
    const bytes = Buffer.from(`\ufeff${DESIGN_MD.replaceAll("\n", "\r\n")}`, "utf16le");
    expect(await readBrandFile(bytes)).toEqual(await readText(DESIGN_MD));
  });

  test("has components that follow an edited color", async () => {
    const { kit } = await readText(DESIGN_MD);
    kit.colors[0].value = "#112233";
    expect(describeBrandKit(kit)).toContain("- components.button.backgroundColor: #112233");
  });

  test("warns of a hex color that YAML reads as a comment", async () => {
    const { warnings } = await readText('---\ncolors:\n  ink: #112233\n  sand: "#eeddcc"\n---\n');
    expect(warnings).toEqual([expect.stringMatching(/^colors.ink was left out.*needs quotes/)]);
  });

  test("without tokens gives the colors of its text", async () => {
    const draft = await readText("# Quay\n\n- **Deep Ink (#1A1C1E):** text\n\n| Sand | `#eeddcc` |\n");
    expect(listColors(draft)).toEqual({ "Deep Ink": "#1a1c1e", Sand: "#eeddcc" });
  });
});

describe("a design-token file", () => {
  test("resolves groups, aliases, pointers, extensions and color spaces", async () => {
    const draft = await readJson({
      color: {
        $type: "color",
        accent: { $root: { $value: { colorSpace: "srgb", components: [1, 0, 0] } } },
        sea: { $value: { colorSpace: "hsl", components: [180, 100, 25], alpha: 0.5 } },
        white: { $value: { colorSpace: "oklch", components: [1, 0, "none"] } },
      },
      link: { $value: "{color.accent.$root}" },
      pointer: { $ref: "#/color/white/$value" },
      blue: {
        $type: "color",
        $value: { colorSpace: "srgb", components: [0, 0, { $ref: "#/color/accent/$root/$value/components/0" }] },
      },
      dark: { $extends: "{color}", white: { $value: "#111" } },
      inherited: { $value: "{dark.sea}" },
    });
    expect(listColors(draft)).toEqual({
      ...{ accent: "#ff0000", sea: "#00808080", white: "#ffffff", link: "#ff0000", pointer: "#ffffff" },
      ...{ blue: "#0000ff", "dark-accent": "#ff0000", "dark-sea": "#00808080", "dark-white": "#111111" },
      inherited: "#00808080",
    });
  });

  test("gives typography with aliased parts, and keeps other tokens", async () => {
    const px = (value) => ({ value, unit: "px" });
    const { kit } = await readJson({
      serif: { $type: "fontFamily", $value: ["Quay Text", "serif"] },
      gap: { $type: "dimension", $value: px(8) },
      title: { $type: "typography", $value: { fontFamily: "{serif}", fontSize: px(42), fontWeight: "semi-bold" } },
      lift: {
        $type: "shadow",
        $value: { color: "#0008", offsetX: px(0), offsetY: "{gap}", blur: px(4), spread: px(0) },
      },
    });
    expect(describeBrandKit(kit)).toBe(`Fonts:
- Quay Text (serif)

Type scale:
- title: font-family: Quay Text; font-size: 42px; font-weight: 600

Other tokens:
- gap: 8px
- lift: 0px 8px 4px 0px #0008`);
  });

  test("is read inside a code fence, with bare values in its components", async () => {
    const json = JSON.stringify({ ink: { $type: "color", $value: "#123" }, components: { link: { color: "{ink}" } } });
    const { kit } = await readText(`\`\`\`json\n${json}\n\`\`\`\n`);
    expect(kit.tokens).toMatchObject([{ path: ["components", "link", "color"], alias: "ink" }]);
  });

  test("names each token that it leaves out", async () => {
    const { warnings } = await readJson({
      $type: "color",
      ...{
        good: { $value: "red" },
        bad: { $value: "reddish" },
        lost: { $value: "{absent}" },
        loop: { $value: "{loop}" },
      },
    });
    expect(warnings).toEqual([
      "lost was left out: it refers to absent, which is not in the file.",
      "loop was left out: its references form a cycle.",
      'bad was left out: "reddish" is not a colour.',
    ]);
  });
});

test.each([
  ['{"a": 1}', /no usable design token/],
  ['{"a": ', /not valid JSON/],
  ["---\ncolors: [\n---\n", /not valid YAML/],
  ["---\ncolors:\n  a: red\n", /front matter has no end/],
  ["Dear client", /no colours, fonts or tokens/],
  ["%PDF-1.4 cut", /cut short or damaged/],
])("%j is refused with its cause", (text, message) => expect(readText(text)).rejects.toThrow(message));

test.each(["design-md", "tokens"])("a kit survives an export as %s", async (format) => {
  const { kit } = await readText(DESIGN_MD);
  kit.fonts.push({ family: "Quay Mono", genericFamily: "monospace", files: [] });
  const { kit: readKit, warnings } = await readText(writeBrandFile(kit, format));
  // A token that follows a type style is exported as a reference, without the value that it was imported with.
  const resolveAliases = (source) => source.tokens.map((token) => ({ ...token, value: getTokenValue(source, token) }));
  expect({ ...readKit, tokens: resolveAliases(readKit), warnings }).toEqual({
    ...kit,
    tokens: resolveAliases(kit),
    warnings: [],
  });
});

test("CSS variables refer to each other, and a kit's text cannot end a declaration", async () => {
  expect(writeBrandFile((await readText(DESIGN_MD)).kit, "css")).toContain(
    "--components-button-background-color: var(--color-rust);",
  );
  const text = 'a"; } body { color: red /*';
  const fonts = [{ family: text, genericFamily: "serif", files: [] }];
  const css = writeBrandFile({ ...createEmptyKit("A"), fonts, typeScale: [{ name: text, fontSize: text }] }, "css");
  expect(
    parseCss(css)
      .children.toArray()
      .map((rule) => rule.block.children.size),
  ).toEqual([2]);
});
