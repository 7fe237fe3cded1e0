import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runAudit } from "../../server/audit/run-audit";
import { statesAuditor } from "../../server/audit/states/states-auditor";
import { BrowserPool } from "../../server/render/browser/browser-pool";
import { Site } from "../../server/sites/site";
import { createPageHtml, createRendererFixture, createSwatch, NEVER_ABORTED_SIGNAL } from "./support";

const { assets } = createRendererFixture();
const environment = { process: { ...process.env, BURNISH_PAGE_NETWORK: "off" }, file: {}, configDir: "" };
const pool = new BrowserPool(
  environment,
  () => {},
  async () => {},
);
afterAll(() => pool.close());

/** Audits one page for the tests of a `describe` block. `find` returns the findings that name the element `id`. */
function useAudit(body, css, getFiles = async () => ({})) {
  const result = {
    audit: undefined,
    find: (id) =>
      result.audit.findings.filter(({ selector, otherSelectors = [] }) =>
        [selector, ...otherSelectors].includes(`#${id}`),
      ),
  };
  beforeAll(async () => {
    const site = await Site.create(assets, "index.html", {
      "index.html": createPageHtml(body, css),
      ...(await getFiles()),
    });
    result.audit = await runAudit(pool, await site.getPage(), NEVER_ABORTED_SIGNAL, [statesAuditor]);
    expect(result.audit.skipped).toEqual([]);
  });
  return result;
}

describe("contrast at rest", () => {
  const { find } = useAudit(
    `<div class=navy><h1 id=on-pseudo>White on navy</h1></div>
    <div class=pastel><p id=on-pastel>White on a pastel tile</p></div>
    <p id=on-dark-photo style="color:#fff;background:url(dark.png)">On a dark photo</p>
    <p id=on-light-photo style="color:#fefefe;background:#000 url(light.png)">On a light photo</p>
    <p id=on-gradient style="color:#fdfdfd;width:130px;background:linear-gradient(90deg,#000 40%,#fff)">Over a gradient</p>
    <p id=faded style="opacity:.3">Faded by opacity</p>
    <div style="filter:invert(1);background:#fff"><p id=inverted>Inverted with its background</p></div>
    <p id=with-halo style="color:#fff;background:#bbb;text-shadow:0 0 2px #000,0 0 2px #000,0 0 3px #000">With a halo</p>
    <h2 id=large style="color:#888">Large</h2><p id=small style="color:#888">Small</p><p id=small-too style="color:#888">Too</p>
    <p id=oklch style="color:oklch(0.8 0.1 200)">In another color space</p>
    <h2 id=pale-fill class=fill style="background-image:linear-gradient(90deg,#fd0,#fcc)">Pale fill</h2>
    <h2 id=dark-fill class=fill style="background-image:linear-gradient(90deg,#00a,#a00)">Dark fill</h2>
    <p id=host></p><script>host.attachShadow({ mode: "open" }).innerHTML = '<b style="color:#abc">In a shadow tree</b>'</script>
    <input id=field placeholder="Your name"><p id=same-color style="color:#fff">White on white</p>
    <div style="color:#ccc">
      <button id=disabled disabled>Disabled</button><label id=disabled-label>Name <input disabled></label>
      <p id=decoration aria-hidden=true>01</p><p id=symbols>→ ★ |</p><p id=transparent style="opacity:0">Transparent</p>
      <p id=screen-reader style="position:absolute;clip:rect(0 0 0 0)">For screen readers</p>
      <div class=cover style="--cover:#fff"><p id=covered>Covered</p></div>
      <div class=cover style="--cover:#000a"><p id=dimmed style="color:#555">Behind a backdrop</p></div>
    </div>
    <p id=tablet>Pale on a tablet</p>
    <section class=fixed><p id=on-fixed>Far down on a fixed photo</p></section>
    <p id=far-down style="margin-top:12000px;color:#9a9">At the end of a tall page</p>`,
    `.navy,.pastel,.cover{position:relative;z-index:0}.navy,.pastel{color:#fff}.pastel{background:#000}
    .navy::before,.pastel::before,.cover::after{content:"";position:absolute;inset:0}
    .navy::before{z-index:-1;background:navy}.pastel::before{z-index:-1;background:#fbc}.cover::after{background:var(--cover)}
    .fill{color:transparent;background-clip:text}#field::placeholder{color:#bbb}
    .fixed{margin-top:1600px;padding:200px 0;color:#fff;background:url(dark.png) center/cover no-repeat fixed}
    @media (min-width:500px) and (max-width:43.75em){#tablet{color:#a9b}}`,
    async () => ({ "dark.png": await createSwatch("#123"), "light.png": await createSwatch("#ddc") }),
  );

  test.each([
    ["on-pastel", { foreground: "#ffffff", background: "#ffbbcc" }],
    ["on-light-photo", { background: "#ddddcc" }],
    ["on-gradient", { foreground: "#fdfdfd" }],
    ["faded", { ratio: expect.closeTo(2.1, 1) }],
    ["oklch", { background: "#ffffff" }],
    ["pale-fill", { background: "#ffffff", requiredRatio: 3 }],
    ["host", { foreground: "#aabbcc" }],
    ["field", { foreground: "#bbbbbb" }],
    ["same-color", { ratio: 1 }],
    ["far-down", { foreground: "#99aa99" }],
  ])("#%s fails with its painted colors", (id, contrast) => {
    expect(find(id)).toMatchObject([{ kind: "contrast", state: "default", contrast }]);
  });

  test.each(["on-pseudo", "on-dark-photo", "inverted", "with-halo", "large", "dark-fill", "on-fixed"])(
    "#%s passes",
    (id) => {
      expect(find(id)).toEqual([]);
    },
  );

  test.each([
    "disabled",
    "disabled-label",
    "decoration",
    "symbols",
    "transparent",
    "screen-reader",
    "covered",
    "dimmed",
  ])("#%s is not judged", (id) => expect(find(id)).toEqual([]));

  test("texts with the same colors are one finding", () => {
    expect(find("small")).toEqual([
      {
        kind: "contrast",
        message:
          "“Small” is hard to read: #888888 on #ffffff has a contrast of 3.5:1 and needs 4.5:1. The same goes for 1 other text.",
        path: "index.html",
        selector: "#small",
        otherSelectors: ["#small-too"],
        state: "default",
        width: 1280,
        minWidth: 320,
        maxWidth: 1920,
        contrast: { foreground: "#888888", background: "#ffffff", ratio: 3.54, requiredRatio: 4.5 },
      },
    ]);
  });

  test("a color that applies between two breakpoints has their exact range", () => {
    expect(find("tablet")).toMatchObject([{ minWidth: 500, maxWidth: 700, width: 600 }]);
  });
});

describe("dark mode, hover and focus", () => {
  const { find } = useAudit(
    `<p id=muted>Muted</p><p id=body-text>Body</p><a id=always-pale href=a>Always pale</a>
    <a id=buy class=button href=a>Buy</a><a id=good class=button href=a>Good</a><a id=dark-hover href=a>Dark hover</a>
    <a id=pale-focus class=button href=a>Pale focus</a>
    <div id=card><p id=caption>Caption</p></div>
    <nav><a id=first href=a>First</a> <a id=second href=a>Second</a></nav>
    <div class=bare>
      <p><a id=no-ring href=a>No ring</a><p><button id=no-ring-too>Nor here</button><p><a id=shadow-ring href=a>Shadow</a>
      <p class=group><a id=parent-ring href=a>Parent</a><p><input id=caret>
      <p><a id=script-ring href=a onfocus="this.className='ring'" onblur="this.className=''">Script</a>
      <p style="height:0;overflow:hidden"><a id=collapsed href=a>Collapsed</a>
    </div>`,
    `a{color:inherit;transition:all 5s}#muted{color:#666}#always-pale,#always-pale:hover{color:#aaa;background:#fff}
    .button{display:inline-block;padding:8px;color:#fff;background:#1d4ed8}#buy:hover{background:#3b82f6}#good:hover{background:#1e3a8a}
    #pale-focus:focus-visible{color:#69f}#card{&:hover p{color:#777;background:#999}}
    nav a:hover~a{opacity:.2}
    .bare *{outline:0}.ring,#shadow-ring:focus,.group:focus-within{box-shadow:0 0 0 2px red}.group{padding:20px}
    @media (prefers-color-scheme:dark){body{color:#eee;background:#1c1c1c}#muted{color:#606060}#dark-hover:hover{color:#00f}}`,
  );

  test("2.7:1 text in dark mode is found", () => {
    expect(find("muted")).toMatchObject([
      {
        state: "dark",
        message: "In dark mode, “Muted” is hard to read: #606060 on #1c1c1c has a contrast of 2.7:1 and needs 4.5:1.",
      },
    ]);
  });

  test("a 3.7:1 hover is found at the end of its transition", () => {
    expect(find("buy")).toMatchObject([
      { state: "hover", triggerSelector: "#buy", minWidth: 320, maxWidth: 1920, contrast: { ratio: 3.67 } },
    ]);
  });

  test("a hover that fails only in dark mode says so", () => {
    expect(find("dark-hover")).toMatchObject([{ state: "hover", isDark: true }]);
  });

  test("the trigger of a nested rule is the ancestor that is hovered", () => {
    expect(find("caption")).toMatchObject([{ state: "hover", triggerSelector: "#card" }]);
  });

  test("text that fails with focus is found", () => {
    expect(find("pale-focus")).toMatchObject([{ kind: "contrast", state: "focus" }]);
  });

  test("a problem at rest is not reported again for each state", () => {
    expect(find("always-pale")).toMatchObject([{ state: "default" }]);
  });

  test.each(["body-text", "good", "first", "second"])("#%s passes in every state", (id) => {
    expect(find(id)).toEqual([]);
  });

  test("only the controls whose focus shows nowhere are one finding", () => {
    expect(find("no-ring")).toMatchObject([
      { kind: "accessibility", state: "focus", selector: "#no-ring", otherSelectors: ["#no-ring-too"] },
    ]);
  });
});

describe("what opens", () => {
  const { find } = useAudit(
    `<script>
      const sendOrder = () => { const request = new XMLHttpRequest(); request.open("POST", "order", false); request.send(); sent.hidden = false };
    </script>
    <main><p id=page-text>Page</p>
      <button id=back onclick="history.back()">Back</button>
      <details><summary id=question>Question</summary><p id=answer style="color:#aaa">Answer</p></details>
      <button id=show onclick="dialog.showModal()">Show</button>
      <div role=tablist onclick="for (const tab of this.children) window[tab.dataset.panel].hidden = !(tab.ariaSelected = tab === event.target)">
        <button role=tab aria-selected=true data-panel=monthly>Monthly</button><button id=tab role=tab data-panel=yearly>Yearly</button>
      </div><p id=monthly>€9</p><p id=yearly hidden style="color:#bab">€90</p>
      <form onsubmit="sent.hidden = false"><button>Send</button><button type=button onclick="form.requestSubmit()">Go</button></form>
      <button onclick="sendOrder()">Order</button><p id=sent hidden style="color:#ccc">Sent</p>
    </main>
    <button id=burger aria-label=Menu onclick="setTimeout(() => document.body.classList.toggle('open'), 300)">≡</button>
    <nav><p id=menu-item>Item</p><p id=on-photo>On a photo</p><p id=cut>A label that is much too long for the menu</p></nav>
    <dialog id=dialog><p id=dialog-text style="color:#abb">Hello</p></dialog>`,
    `#burger,nav{display:none}.open main{opacity:.2}#menu-item{color:#bba}
    nav{position:fixed;inset:0 0 0 auto;width:50vw;background:#fff}#on-photo{color:#fff;background:url(dark.png)}
    #cut{white-space:nowrap;overflow:hidden}@media (max-width:900px){#burger,.open nav{display:block}}`,
    async () => ({ "dark.png": await createSwatch("#123") }),
  );

  test.each([
    ["answer", "#question"],
    ["dialog-text", "#show"],
    ["yearly", "#tab"],
  ])("#%s fails after a click on %s", (id, triggerSelector) => {
    expect(find(id)).toMatchObject([{ kind: "contrast", state: "open", triggerSelector }]);
  });

  test("the phone menu is checked at the widths that have it", () => {
    expect(find("menu-item")).toMatchObject([
      { state: "open", triggerSelector: "#burger", width: 390, minWidth: 320, maxWidth: 900 },
    ]);
  });

  test("text that is cut off in the menu has the range in which it is", () => {
    const [{ kind, state, minWidth, maxWidth }] = find("cut");
    expect({ kind, state, minWidth }).toEqual({ kind: "clipped", state: "open", minWidth: 320 });
    expect(maxWidth).toSatisfy((width) => width > 450 && width < 750);
  });

  test("the page that a menu dims, and text on a photo that loads with the menu, are no findings", () => {
    expect([...find("page-text"), ...find("on-photo")]).toEqual([]);
  });

  test("no click submits a form or sends a request", () => {
    expect(find("sent")).toEqual([]);
  });
});

describe("a page that only declares its color schemes", () => {
  const { find } = useAudit(
    '<p>Default</p><p id=fixed-color style="color:#333">Fixed</p>',
    ":root{color-scheme:light dark}",
  );

  test("is checked on the browser's dark background", () => {
    expect(find("fixed-color")).toMatchObject([{ state: "dark", contrast: { background: "#121212" } }]);
  });
});

test("when the time is up, the checks are skipped and not passed", async () => {
  const page = { html: createPageHtml("<p>Text</p>", "@media (prefers-color-scheme:dark){p{color:red}}") };
  const { skipped } = await pool.run(NEVER_ABORTED_SIGNAL, (openTab) =>
    statesAuditor.run({ openTab, page, shouldContinue: async () => false }),
  );
  expect(skipped.map(({ check }) => check)).toEqual(["contrast", "dark", "hover", "focus", "open"]);
});

describe("a table with more than 1,000 texts", () => {
  const row = `<tr>${"<td>Cell".repeat(9)}<td class=note>Note`;
  const page = useAudit(
    `<table>${row.repeat(110)}<tr><td id=last style="color:#bbb">Last</table>`,
    ".note{color:#999}",
  );

  test("lists every text of a repeated problem, and finds a single one at its end", () => {
    const summaries = page.audit.findings.map(({ contrast, otherSelectors = [] }) => [
      contrast.foreground,
      otherSelectors.length + 1,
    ]);
    expect(summaries).toEqual([
      ["#999999", 110],
      ["#bbbbbb", 1],
    ]);
  });
});
