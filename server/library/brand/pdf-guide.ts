import { formatHex } from "culori";
import { getDocumentProxy, getResolvedPDFJS } from "unpdf";
import { BRAND_LIMITS, type BrandDraft, type BrandKit, createEmptyKit } from "../../../src/core/brand/kit";
import { AppError } from "../../../src/core/errors";
import { stripOpticalSize } from "../../../src/core/font-names";
import { addFont } from "./build-kit";
import { addColor } from "./site-theme";

/** A run of text on one line. `y` grows upwards. */
interface TextRun {
  text: string;
  x: number;
  y: number;
  width: number;
  height: number;
}

interface GuidePage {
  runs: TextRun[];
  fontNames: string[];
  fillColors: string[];
}

type PdfDocument = Awaited<ReturnType<typeof getDocumentProxy>>;

const MAX_PAGE_COUNT = 300;
const MAX_FILL_COLOR_COUNT = 12;
const MAX_NAME_LENGTH = 32;
/** The greatest distance from a color's name down to its value, in text heights. */
const MAX_NAME_DISTANCE = 9;
const HEX_PATTERN = /(?:#\s?|\bhex\b[\s:#]*)([\da-f]{6})\b/gi;
const RGB_PATTERN = /\bR(?:GB)?[\s:=(]*(\d{1,3})[\s,/|.-]+(?:G[\s:=]*)?(\d{1,3})[\s,/|.-]+(?:B[\s:=]*)?(\d{1,3})\b/gi;
const VALUE_LABEL_PATTERN = /#|\b(hex|rgb|cmyk|pms|pantone|ral|web)\b|^[RGBCMYK]\b|^\P{L}*$/iu;
const VOICE_HEADING_PATTERN = /^(\d+\W*)?(our |brand |tone of )?(voice|tone)\b.{0,12}$/i;

// Node 20 lacks this standard method. Without it, PDF.js silently ends a page's drawing operators at the first font.
if (!("transferToFixedLength" in ArrayBuffer.prototype)) {
  Object.defineProperty(ArrayBuffer.prototype, "transferToFixedLength", {
    configurable: true,
    writable: true,
    value(this: ArrayBuffer, byteLength = this.byteLength): ArrayBuffer {
      const copy = new Uint8Array(byteLength);
      copy.set(new Uint8Array(this).subarray(0, byteLength));
      return copy.buffer;
    },
  });
}

async function readPage(pdf: PdfDocument, pageNumber: number): Promise<GuidePage> {
  const page = await pdf.getPage(pageNumber);
  const [{ items }, operators, { OPS }] = await Promise.all([
    page.getTextContent(),
    page.getOperatorList(),
    getResolvedPDFJS(),
  ]);
  const runs: TextRun[] = [];
  const fontIds = new Set<string>();
  for (const item of items) {
    if (!("str" in item) || item.str.trim() === "") continue;
    const [x, y] = item.transform.slice(4);
    const previous = runs.at(-1);
    const gap = previous && Math.abs(previous.y - y) < 1 ? x - previous.x - previous.width : Number.NaN;
    if (previous && Math.abs(gap) < item.height) {
      previous.text += (gap > item.height / 8 ? " " : "") + item.str;
      previous.width = x + item.width - previous.x;
    } else runs.push({ text: item.str, x, y, width: item.width, height: item.height });
    fontIds.add(item.fontName);
  }
  return {
    runs,
    fontNames: [...fontIds].flatMap((id) => (page.commonObjs.has(id) && page.commonObjs.get(id)?.name) || []),
    fillColors: operators.argsArray.flatMap((args, index) =>
      operators.fnArray[index] === OPS.setFillRGBColor ? String(args[0]) : [],
    ),
  };
}

async function readPages(bytes: Uint8Array): Promise<{ pages: GuidePage[]; pageCount: number }> {
  let pdf: PdfDocument | undefined;
  try {
    // `maxImageSize` skips the decoding of images.
    pdf = await getDocumentProxy(new Uint8Array(bytes), { maxImageSize: 1, verbosity: 0 });
    const pages: GuidePage[] = [];
    while (pages.length < Math.min(pdf.numPages, MAX_PAGE_COUNT)) pages.push(await readPage(pdf, pages.length + 1));
    return { pages, pageCount: pdf.numPages };
  } catch (error) {
    const cause = (error as Error).name === "PasswordException" ? "has a password" : "is cut short or damaged";
    throw new AppError("invalid", `This PDF ${cause}. Export it again, with no password.`);
  } finally {
    await pdf?.destroy();
  }
}

function isName(text: string): boolean {
  return text.length <= MAX_NAME_LENGTH && !VALUE_LABEL_PATTERN.test(text) && !/[.!?]$/.test(text);
}

/** Returns the name of the color whose value starts at `offset` of `run`: on its line, or above it in its column. */
function findColorName(run: TextRun, offset: number, runs: TextRun[]): string | undefined {
  const prefix = run.text.slice(0, offset).replace(/[\s:(–—-]+$/, "");
  if (isName(prefix)) return prefix;
  const candidates = runs.filter(({ text }) => isName(text));
  const [runAbove] = candidates
    .filter(({ y }) => y > run.y + 1 && y - run.y < MAX_NAME_DISTANCE * run.height)
    .filter(({ x, width }) => x < run.x + run.width && run.x < x + width)
    .sort((a, b) => a.y - b.y);
  // Much larger text on the left is the page's heading, and not the first cell of a table row.
  const runOnLeft = candidates.findLast(
    ({ x, y, height }) => Math.abs(y - run.y) < run.height / 2 && x < run.x && height < 1.5 * run.height,
  );
  return (runOnLeft ?? runAbove)?.text.trim();
}

/** A guide gives one color as hex and as RGB, and the two can differ. The hex value is taken. */
function addWrittenColors(kit: BrandKit, { runs }: GuidePage): void {
  const hexColorNames = new Set<string | undefined>();
  for (const pattern of [HEX_PATTERN, RGB_PATTERN]) {
    for (const run of runs) {
      for (const { 1: first = "", 2: green, 3: blue, index } of run.text.matchAll(pattern)) {
        const isHex = pattern === HEX_PATTERN;
        if (!isHex && [first, green, blue].some((channel) => Number(channel) > 255)) continue;
        const hex = formatHex(isHex ? `#${first}` : `rgb(${first} ${green} ${blue})`);
        const name = findColorName(run, index, runs);
        if (isHex && name) hexColorNames.add(name);
        if (hex && (isHex || !hexColorNames.has(name)) && !kit.colors.some(({ value }) => value === hex))
          addColor(kit, hex, name);
      }
    }
  }
}

/** Returns the family of an embedded font such as `ABCDEF+DMSans-Bold` as `text` spells it, if `text` names it. */
function findNamedFamily(fontName: string, text: string): string | undefined {
  const baseName = fontName.replace(/^[A-Z]{6}\+/, "").replace(/[-,].*|(PS)?MT$/g, "");
  const letters = stripOpticalSize(baseName.replace(/(\d+pt)/, " $1")).match(/[a-z\d]/gi) ?? [];
  if (letters.length < 3) return undefined;
  // Kerning can split a word into several runs of text.
  return new RegExp(`\\b${letters.join(" ?")}\\b`).exec(text)?.[0].replace(/ (?=[a-z])/g, "");
}

/** Returns the text from a heading such as "Tone of voice" to the next heading. A heading is larger than its text. */
function findVoice({ runs }: GuidePage): string {
  const headingIndex = runs.findIndex(
    ({ text, height }, index) => VOICE_HEADING_PATTERN.test(text) && height > (runs[index + 1]?.height ?? height),
  );
  const heading = runs[headingIndex];
  if (!heading) return "";
  const followingRuns = runs.slice(headingIndex + 1);
  const endIndex = followingRuns.findIndex(({ height }) => height >= heading.height);
  return joinRuns(endIndex === -1 ? followingRuns : followingRuns.slice(0, endIndex));
}

function joinRuns(runs: TextRun[]): string {
  return runs.map(({ text }) => text.trim()).join("\n");
}

/** Reads a brand guide's text, the color values that it states, and the embedded fonts that it names. */
export async function readPdfGuide(bytes: Uint8Array, name: string): Promise<BrandDraft> {
  const { pages, pageCount } = await readPages(bytes);
  const kit = createEmptyKit(name);
  const warnings = ["These values were read from the PDF. Check each name and value before you use them."];
  const text = pages
    .map(({ runs }) => joinRuns(runs))
    .join("\n\n")
    .trim();
  for (const page of pages) addWrittenColors(kit, page);
  if (kit.colors.length === 0) {
    const counts = new Map<string, number>();
    for (const hex of pages.flatMap((page) => page.fillColors)) counts.set(hex, (counts.get(hex) ?? 0) + 1);
    for (const [hex] of [...counts].sort((a, b) => b[1] - a[1]).slice(0, MAX_FILL_COLOR_COUNT)) addColor(kit, hex);
    warnings.push("The PDF states no hex or RGB value, so these are the colours that it is drawn with.");
  }
  if (text === "" && kit.colors.length === 0)
    throw new AppError("invalid", "This PDF has only images, and no text to read. Make the kit by hand.");
  for (const fontName of new Set(pages.flatMap((page) => page.fontNames)))
    addFont(kit, findNamedFamily(fontName, text) ?? "");
  kit.voice = pages.map(findVoice).find(Boolean)?.slice(0, BRAND_LIMITS.proseLength) ?? "";
  kit.guidelines = text;
  if (pageCount > MAX_PAGE_COUNT) warnings.push(`Only the first ${MAX_PAGE_COUNT} of ${pageCount} pages were read.`);
  return { kit, warnings };
}
