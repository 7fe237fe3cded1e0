import { beforeEach, describe, expect, test } from "vitest";
import { createTempDirectory } from "../../../integration-tests/support/studio";
import { Site } from "../../sites/site";
import { AssetStore } from "../../storage/assets/asset-store";
import { resolveWorkspace } from "../../storage/workspace";
import { ChangeAdder } from "./add-changes";
import { removeEdits } from "./diff/site-diff";
import { splitChanges } from "./split-changes";

let assets;
beforeEach(() => {
  assets = new AssetStore(resolveWorkspace(createTempDirectory()));
});

const CSS = `:root{--ink:#222}body{color:var(--ink)}h1{color:#111;font-size:40px}.button{padding:8px;background:#036}a:hover{color:#036}.note{font-size:10px}`;
const HTML = `<!doctype html>
<html>
<head><link rel="stylesheet" href="site.css"></head>
<body>
  <h1>Lowtide</h1>
  <section><h2>Classes</h2><p class="note">Clay &amp; tea</p><a class="button" href="#a">Book</a></section>
  <section><h2>Gifts</h2><p class="note">For a friend</p><a class="button" href="#b">Buy</a></section>
  <footer><img src="a.png" alt="Vase"></footer>
</body>
</html>`;

/** `edits` has pairs of a text and its replacement, for the page and the stylesheet alike. */
function createSite(edits = [], otherFiles = {}) {
  const applyEdits = (text) => edits.reduce((result, [from, to]) => result.replaceAll(from, to), text);
  const files = { "index.html": applyEdits(HTML), "site.css": applyEdits(CSS), "a.png": "a", ...otherFiles };
  return Site.create(assets, "index.html", files);
}

const splitEdits = async (edits, files) =>
  splitChanges(await createSite(), await createSite(edits, files), "index.html");
const [CLASSES, GIFTS] = HTML.match(/<section>.*/g);

describe("a card is split into named changes", () => {
  test.each([
    [
      "declarations by selector",
      [
        ["color:#111", "color:#14532d"],
        ["8px", "12px"],
        ["10px", "15px"],
      ],
      ["Headline is deep green", "Buttons are larger", "Notes are 15 px, were 10"],
    ],
    ["a declaration added to minified CSS", [["#036}a", "#036;border-radius:9px}a"]], ["Buttons are rounded"]],
    ["one colour replaced everywhere", [["#036", "#b5481f"]], ["Rust replaces navy"]],
    ["a variable's value", [["#222", "#4c1d95"]], ["Ink colour is deep purple"]],
    [
      "a variable and its use",
      [
        ["#222}", "#222;--gap:20px}"],
        ["8px", "var(--gap)"],
      ],
      ["Buttons are larger"],
    ],
    [
      "a class and its rule",
      [
        ["<h1>", '<h1 class="hero">'],
        [".note{", ".hero{text-align:center}.note{"],
      ],
      ["Hero is centred"],
    ],
    [
      "keyframes and their use",
      [
        ["40px", "40px;animation:rise 1s"],
        [".note{", "@keyframes rise{to{opacity:1}}.note{"],
      ],
      ["Headline is animated"],
    ],
    [
      "unrelated rules in a new media rule",
      [["10px}", "10px}@media (max-width:500px){h1{font-size:30px}.note{display:none}}"]],
      ["Headline is 30 px, was 40 on smaller screens", "Notes are hidden on smaller screens"],
    ],
    [
      "a moved element",
      [
        [CLASSES, "@"],
        [GIFTS, CLASSES],
        ["@", GIFTS],
      ],
      [expect.stringMatching(/^Section “\w+” is moved/)],
    ],
    [
      "a wrapper, apart from an edit inside it",
      [
        ["<h1>Lowtide", "<main><h1>Hightide"],
        ["<footer>", "</main><footer>"],
      ],
      ["Elements are grouped in a new main area", "Headline reads “Hightide”"],
    ],
    ["a start tag and its end tag", [["<h1>Lowtide</h1>", "<h2>Lowtide</h2>"]], ["Headline is now <h2>, was <h1>"]],
    [
      "inline markup in a sentence",
      [["For a friend", "For <b>your</b> friend"]],
      ["Paragraph reads “For your friend”"],
    ],
    [
      "formatting",
      [
        ["{", " {\n  "],
        ["#036", "#003366"],
        ["&amp;", "&"],
        ['src="a.png" alt="Vase"', "alt=Vase src=a.png /"],
        ["<h2>", "<!-- Title -->\n<h2>"],
      ],
      ["Code formatting and comments"],
    ],
  ])("%s", async (_, edits, expected) => {
    const { changes } = await splitEdits(edits);
    expect(changes.map(({ change }) => change.summary)).toEqual(expected);
  });

  test.each([
    [
      "the shades of a colour are one change with it",
      ".button{background:#1e30f3}.button:hover{background:#1826c2}h1{color:#1e30f3}",
      ".button{background:#24483a}.button:hover{background:#1d3a2e}h1{color:#24483a}",
      "Deep green replaces blue",
    ],
    [
      "two colours that a gradient ties together are both named",
      "h1{background:linear-gradient(#1e30f3,#e21e80)}h2{color:#1e30f3}.note{color:#e21e80}",
      "h1{background:linear-gradient(#24483a,#9c4a2a)}h2{color:#24483a}.note{color:#9c4a2a}",
      "Deep green replaces blue, and rust replaces pink",
    ],
    ["a class for a kind of text", ".text-muted{color:#6c757d}", ".text-muted{color:#444}", "Muted text is dark grey"],
    [
      "a utility class that no element has is quoted",
      ".bg-primary-to-secondary{background:linear-gradient(#1e30f3,#e21e80)}",
      ".bg-primary-to-secondary{background:linear-gradient(#24483a,#9c4a2a)}",
      "The style “bg-primary-to-secondary” has a deep green and rust gradient",
    ],
  ])("%s", async (_, beforeCss, afterCss, expectedSummary) => {
    const [before, after] = [
      await createSite([], { "site.css": beforeCss }),
      await createSite([], { "site.css": afterCss }),
    ];
    const { changes } = await splitChanges(before, after, "index.html");
    expect(changes.map(({ change }) => change.summary)).toEqual([expectedSummary]);
  });

  test("text in a span with utility classes is named after the span's parent", async () => {
    const createVersion = (text) => createSite([["Lowtide", `<span class="fw-bolder text-primary">${text}</span>`]]);
    const { changes } = await splitChanges(await createVersion("Lowtide"), await createVersion("Marlow"), "index.html");
    expect(changes[0].change.summary).toBe("Headline reads “Marlow”");
  });

  test("a new file and its reference are one change, and taking it back deletes the file", async () => {
    const { changes, context } = await splitEdits([["a.png", "b.png"]], { "b.png": "b" });
    expect(changes.map(({ change }) => change)).toMatchObject([
      { summary: "Image “Vase” is replaced", paths: ["b.png", "index.html"] },
    ]);
    expect((await removeEdits(context.diff, changes[0].edits)).listChangedPaths(context.diff.before)).toEqual([]);
  });

  test("ids are the same on each computation", async () => {
    const listIds = async () =>
      (
        await splitEdits([
          ["8px", "9px"],
          ["Book", "Join"],
        ])
      ).changes.map(({ change }) => change.id);
    const ids = await listIds();
    expect(new Set(ids).size).toBe(2);
    expect(await listIds()).toEqual(ids);
  });

  test("a restyle of 200 rules is a short list", async () => {
    const createVersion = (size) => {
      const names = Array.from({ length: 200 }, (_, index) => `part${index}`);
      const css = names.map((name, index) => `.${name}{${index % 2 ? "margin" : "font-size"}:${size + index}px}`);
      const html = `<style>${css.join("")}</style>${names.map((name) => `<p class="${name}">${name}</p>`).join("")}`;
      return Site.create(assets, "index.html", { "index.html": html });
    };
    const { changes } = await splitChanges(await createVersion(10), await createVersion(12), "index.html");
    expect(changes.map(({ change }) => change.summary)).toEqual([
      "New type across the site",
      "New spacing across the site",
    ]);
  });
});

describe("a change of another take", () => {
  async function addChange(edits, targetEdits, baseEdits = []) {
    const changeSet = await splitChanges(
      await createSite(baseEdits),
      await createSite([...baseEdits, ...edits]),
      "index.html",
    );
    const adder = new ChangeAdder(changeSet, await createSite(targetEdits));
    return {
      outcome: await adder.getOutcome(changeSet.changes[0]),
      add: (omittedPartIds) => adder.addChanges(changeSet.changes, omittedPartIds),
    };
  }

  test.each([
    ["another property of the same rule", [["8px", "12px"]], [["#036}a", "#900}a"]]],
    [
      "text in an element that the target moved",
      [["Book", "Join"]],
      [
        [CLASSES, "@"],
        ["<footer>", `${CLASSES}<footer>`],
        ["@", ""],
      ],
    ],
    [
      "text in an element that the target wrapped",
      [["Buy", "Give"]],
      [
        ["<h1>", "<main><h1>"],
        ["<footer>", "</main><footer>"],
      ],
    ],
    ["an element beside one that the target edited", [["<h2>Gifts", "<hr><h2>Gifts"]], [["a friend", "you"]]],
  ])("merges: %s", async (_, edits, targetEdits) => {
    const { site } = await (await addChange(edits, targetEdits)).add();
    expect(site.listChangedPaths(await createSite([...targetEdits, ...edits]))).toEqual([]);
  });

  test.each([
    ["the same property", [["8px", "12px"]], [["8px", "20px"]], "this card sets padding of .button to 20px"],
    [
      "a property that the target overrides",
      [["8px", "12px"]],
      [["10px}", "10px}.button{padding:2px}"]],
      "this card sets padding of .button to 2px",
    ],
    ["the same text", [["Book", "Join"]], [["Book", "Come"]], "this card has changed the same text"],
    [
      "text that the target removed",
      [["Book", "Join"]],
      [[CLASSES, ""]],
      "this card has replaced or removed the same text",
    ],
    [
      "removing what the target edited",
      [[CLASSES, ""]],
      [["Book", "Join"]],
      "this card has changed the same <section>",
    ],
  ])("conflicts: %s", async (_, edits, targetEdits, conflict) => {
    const { outcome, add } = await addChange(edits, targetEdits);
    expect(outcome).toEqual({ status: "conflict", conflict });
    await expect(add()).rejects.toMatchObject({ code: "conflict" });
  });

  test.each([
    ["#040,#f0f,#fff", "#040,#900,#fff"],
    ["#00f,#f0f,#eee", "#040,#900,#eee"],
  ])("merges with the gradient %s colour by colour", async (targetColors, expectedColors) => {
    const setColors = (colors) => [["background:#036", `background:linear-gradient(${colors})`]];
    const { add } = await addChange([["#00f,#f0f", "#040,#900"]], setColors(targetColors), setColors("#00f,#f0f,#fff"));
    expect(await (await add()).site.readText("site.css")).toContain(`linear-gradient(${expectedColors})`);
  });

  test("can be added without the rule that conflicts, which is named", async () => {
    const { outcome, add } = await addChange([["#036", "#b5481f"]], [["background:#036", "background:#900"]]);
    expect(outcome).toMatchObject({
      status: "partial",
      conflictingParts: [{ summary: "Buttons are rust", conflict: "this card sets background of .button to #990000" }],
    });
    await expect(add()).rejects.toMatchObject({ code: "conflict" });
    await expect(add(["unknown"])).rejects.toMatchObject({ code: "invalid" });

    const { site, omittedSummaries } = await add(outcome.conflictingParts.map(({ id }) => id));
    expect(await site.readText("site.css")).toBe(CSS.replace("#036", "#900").replace("#036", "#b5481f"));
    expect(omittedSummaries).toEqual(["Buttons are rust"]);
  });

  test("conflicts if it uses a variable that only its own branch defines", async () => {
    const { outcome } = await addChange([["8px", "var(--gap)"]], [], [["#222}", "#222;--gap:20px}"]]);
    expect(outcome.conflict).toBe("it needs the variable --gap, which this card does not have");
  });

  test("is present if the target made it too", async () => {
    const edit = ["<footer>", "<hr><footer>"];
    expect((await addChange([edit], [edit, ["Book", "Join"]])).outcome).toEqual({ status: "present" });
  });
});

describe("the changes of a framework's stylesheet", () => {
  const FRAMEWORK_CSS = `:root{--bs-primary:#003366;--bs-primary-rgb:0, 51, 102}
.text-bg{background:RGBA(0, 51, 102, var(--bs-bg-opacity, 1))}
.btn-xl{--bs-btn-hover-bg:#eee}
.heading-upper{font-weight:400}
.tiles article{opacity:1}
.list-hours .list-hours-item.today{color:#e6a756}
.list-hours{margin:1px}
.a{color:#f6e1c5}.b{color:#f6e1c5}
.link{color:rgba(255, 255, 255, 0.3)}`;

  test.each([
    ["#003366", "#b5481f", "0, 51, 102", "181, 72, 31", "Rust replaces navy"],
    ["#eee", "#14532d", "", "", "Extra-large buttons are deep green on hover"],
    ["0.3", "0.9", "", "", "Links are a stronger white"],
    ["#e6a756", "#0f4c4c", "", "", "“Today” list items are deep teal"],
    ["1px", "9px", "", "", "Hours lists have more spacing"],
    ["#f6e1c5", "#e8e6c8", "#f6e1c5", "#e8e6c8", "Beige is cooler"],
    ["#f6e1c5", "#d9c7a7", "#f6e1c5", "#d9c7a7", "Beige is darker"],
    ["400", "700", "", "", "Upper headings are bolder"],
    ["opacity:1", "opacity:.5", "", "", "Tile articles are fainter"],
  ])("%s to %s is one change", async (from, to, otherFrom, otherTo, expectedSummary) => {
    const before = await createSite([], { "site.css": FRAMEWORK_CSS });
    const after = await createSite([], { "site.css": FRAMEWORK_CSS.replace(from, to).replaceAll(otherFrom, otherTo) });
    const { changes } = await splitChanges(before, after, "index.html");
    expect(changes.map(({ change }) => change.summary)).toEqual([expectedSummary]);
  });
});
