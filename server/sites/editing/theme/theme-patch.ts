import { formatHex, formatRgb, parse as parseColor } from "culori";
import type { PatchOfType } from "../../../../src/core/editing/patch";
import { formatCount } from "../../../../src/core/format";
import type { Site } from "../../site";
import type { AppliedPatch, EditSession, View } from "../edit-session";
import { countDeclarations, countElementsShowing, isSupported } from "../in-page/styles";
import { createUnverifiedRefusal, PatchRefusal } from "../refusal";
import { isSelfContained, splitValue } from "../source/css-declarations";
import type { FileEdit } from "../source/text-edits";
import { listStyleValues } from "./style-values";
import { listThemeTokens, normalizeSize, unquoteFamily } from "./theme-tokens";

type ThemePatch = PatchOfType<"color" | "font" | "size">;

const LABELS = { color: "colour", font: "font", size: "font size" };

function requireHex(text: string, field: string): string {
  const color = parseColor(text.toLowerCase());
  if (!color)
    throw new PatchRefusal("invalid", `"${field}" is “${text}”, which is not a colour. Use one such as #b5451b.`);
  if (field === "to" && (color.alpha ?? 1) < 1)
    throw new PatchRefusal("invalid", `"to" is “${text}”, but each use keeps its own opacity. Use an opaque colour.`);
  return formatHex(color);
}

/** Returns the edits that replace `from` with `to` in every style of `site`. */
async function planThemeEdits(site: Site, { type, from, to }: ThemePatch): Promise<FileEdit[]> {
  const [oldValue, newValue] =
    type === "color"
      ? [requireHex(from, "from"), requireHex(to, "to")]
      : [type === "size" ? normalizeSize(from) : unquoteFamily(from), to];
  const occurrences = listThemeTokens(await listStyleValues(site), type).filter(
    ({ token }) => token.value.toLowerCase() === oldValue.toLowerCase(),
  );
  if (occurrences.length === 0)
    throw new PatchRefusal("not-found", `The site's styles do not use the ${LABELS[type]} “${from}”.`);
  // A new font stack brings its own fallbacks.
  const isStack = type === "font" && splitValue(to, /,/).length > 1;
  return (oldValue === newValue ? [] : occurrences).map(({ source, token: { start, end, formatValue } }) =>
    source.toFileEdit({ start, end: isStack ? source.value.length : end, text: formatValue(newValue) }),
  );
}

/** Describes the elements of the loaded page that still show `from`, because the site's own styles do not set it. */
async function describeRemainder({ tab }: EditSession, { type, from }: ThemePatch): Promise<string> {
  if (type === "size") return "";
  const value = type === "color" ? formatRgb(requireHex(from, "from")) : unquoteFamily(from);
  const count = await tab.callFunction(countElementsShowing, type, value ?? "");
  return count > 0
    ? ` It remains on ${formatCount(count, "element")}, where a script, another site or the browser sets it.`
    : "";
}

export async function applyThemePatch(session: EditSession, view: View, patch: ThemePatch): Promise<AppliedPatch> {
  const { tab } = session;
  const { type, from, to } = patch;
  const edits = await planThemeEdits(session.site, patch);
  await session.showView(view);
  if (
    type === "size" &&
    !(isSelfContained(to) && /\d/.test(to) && (await tab.callFunction(isSupported, "font-size", to)))
  )
    throw new PatchRefusal("invalid", `"to" is “${to}”, which is not a font size. Use one such as 18px.`);
  const declarationCount = await tab.callFunction(countDeclarations);
  const locations = await session.writeEdits(edits);
  await session.showView(view);
  if ((await tab.callFunction(countDeclarations)) < declarationCount)
    throw createUnverifiedRefusal("the browser then rejects some of the page's styles");
  const summary = `Replaced the ${LABELS[type]} ${from} with ${to}, in ${formatCount(edits.length, "place")}.`;
  return { summary: summary + (edits.length > 0 ? await describeRemainder(session, patch) : ""), locations };
}
