import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect } from "vitest";

const AXE_SOURCE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Asserts that `page` has no axe violations in the light theme or the dark theme. */
export async function expectAccessible(page) {
  // Use `evaluate`, because the studio's Content Security Policy blocks an injected script tag.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${AXE_SOURCE};0`);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    const violations = await page.evaluate(async () => {
      // Skip iframes, which contain the designer's pages and not the studio's markup.
      const results = await window.axe.run(document, { iframes: false, resultTypes: ["violations"] });
      return results.violations.flatMap(({ id, nodes }) =>
        nodes.map((node) => `${id}: ${node.html.slice(0, 160)} ${node.failureSummary}`),
      );
    });
    expect(violations, `in the ${colorScheme} theme`).toEqual([]);
  }
}
