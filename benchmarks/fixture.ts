import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startFakeModels } from "../integration-tests/fake-models";
import { spawnStudio } from "../integration-tests/support/process";

export const CRITIQUE =
  "Clear.\n\n1. Enlarge the headline.\n\nScores: goal 60, layout 60, type 60, colour 60, phone 60";

/**
 * Returns a shop page of about `byteCount` bytes, of which `cssFraction` is CSS. A third is typical; 0 gives a very
 * tall page. Each step increments the page's three `Edition` numbers.
 */
export function createShopPage(byteCount, { extraHtml = "", cssFraction = 1 / 3 } = {}) {
  const createRule = (index) =>
    `article:nth-child(${index + 1}) h3 {\n  margin: 0 0 8px;\n  font-size: 20px;\n  color: hsl(${index * 7} 50% 22%);\n}\n`;
  const rules = Array.from({ length: Math.floor((byteCount * cssFraction) / createRule(10).length) }, (_, index) =>
    createRule(index),
  ).join("");
  const createItem = (index) => `<article>
  <h3>Lot ${index}</h3>
  <p>Washed and dried on raised beds at ${1200 + index} metres. Stone fruit, cocoa and a long, clean finish, whether you brew it as filter or as espresso.</p>
  <svg viewBox="0 0 100 20" role="img" aria-label="Roast level"><rect width="100" height="20" rx="10" fill="#e8dccb"/><rect width="${20 + (index % 7) * 10}" height="20" rx="10" fill="#7a3e12"/></svg>
  <a href="#lot-${index}" class="buy">Order a bag</a>
</article>\n`;
  const items = Array.from(
    { length: Math.ceil((byteCount - 900 - rules.length) / createItem(10).length) },
    (_, index) => createItem(index),
  );
  return `<!doctype html>
<html lang="en">
<head>
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Quay Coffee</title>
<style>
body { margin: 0; font: 16px/1.5 sans-serif; background: #faf5ec; color: #2b2118; }
header, main, footer { max-width: 1120px; margin: auto; padding: 24px; }
section { display: grid; gap: 24px; grid-template-columns: repeat(auto-fill, minmax(240px, 1fr)); }
article { background: #fff; border-radius: 12px; padding: 16px; }
.buy { display: inline-block; margin-top: 8px; padding: 12px 16px; background: #16352b; color: #fff; }
${rules}</style>
</head>
<body>
<header><h1>Edition A0: roasted on the quay</h1></header>
<main><h2>Edition B0: this week's beans</h2>${extraHtml}<section>
${items.join("")}</section></main>
<footer>Edition C0</footer>
</body>
</html>`;
}

/** Runs `benchmark` with the built server and fake models. Each `runStep` of a chain makes three edits to its page. */
export async function withFixture(benchmark, env = {}) {
  const dir = mkdtempSync(join(tmpdir(), "burnish-bench-"));
  let codeReply;
  const fake = await startFakeModels(({ system }) => (system.includes("You review") ? CRITIQUE : codeReply));
  const studio = await spawnStudio(dir, { ...fake.getEnv(), ...env });

  async function startChain(html) {
    codeReply = "NO CHANGE";
    let card = await studio.post("/chains?wait=true", { html, settings: { overall_goal: "Sell coffee" } });
    let edition = 0;
    /** `replyType` is "edits" (three search/replace blocks), "page" (the full HTML) or "no-change". */
    async function runStep({ replyType = "edits", charsPerSecond = undefined } = {}) {
      const nextEdition = replyType === "no-change" ? edition : edition + 1;
      const edits = [..."ABC"].map(
        (letter) =>
          `<<<<<<< SEARCH\nEdition ${letter}${edition}\n=======\nEdition ${letter}${nextEdition}\n>>>>>>> REPLACE`,
      );
      const code = replyType === "page" ? html.replace(/(?<=Edition [ABC])0/g, nextEdition) : edits.join("\n\n");
      codeReply = {
        text: `Summary: Renumbered the edition in the headline, the section and the footer.\n\n${code}`,
        charsPerSecond,
      };
      card = await studio.post(`/iterations/${card.id}/iterate?wait=true`);
      if (!card.html_output.includes(`Edition C${nextEdition}<`))
        throw new Error(`html_output of card ${card.id} does not contain "Edition C${nextEdition}".`);
      edition = nextEdition;
    }
    return { id: card.chain_id, runStep };
  }

  /** Starts a chain on the asset `page`, and makes its first card from the code model's `reply`. */
  function iteratePage(page, reply) {
    codeReply = `Summary: Edited the page.\n\n${reply}`;
    return studio.post("/chains?wait=true", { page, settings: { overall_goal: "Sell coffee" } });
  }

  try {
    await benchmark({ studio, fake, startChain, iteratePage });
  } finally {
    await studio.close();
    await fake.close();
    rmSync(dir, { recursive: true, force: true });
  }
}
