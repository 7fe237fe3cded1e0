import fc from "fast-check";
import { writeXlsx } from "hucre";
import { expect, test } from "vitest";
import { formatListText, parseListFile, parseListText } from "./list";
import { getRowWarnings } from "./list-warnings";

const parseCsv = (text, encoding = "utf8") => parseListFile(Buffer.from(text, encoding), "rows.csv");
const parseCsvItems = async (text, encoding = "utf8") => (await parseCsv(text, encoding)).items;
const ROWS = [
  { name: "Zoë", price: "1,5" },
  { name: "Lin", price: "2" },
];

test.each([
  ["plain", 'name,price\nZoë,"1,5"\nLin,2'],
  ["with a BOM and CRLF", '\ufeffname,price\r\nZoë,"1,5"\r\nLin,2\r\n'],
  ["with semicolons", "name;price\nZoë;1,5\nLin;2\n"],
  ["with tabs", "name\tprice\nZoë\t1,5\nLin\t2\n"],
  ["with Excel's separator line", "sep=;\nname;price\nZoë;1,5\nLin;2\n"],
  ["with empty rows and columns", ',,\n,name,price,\n\n,Zoë,"1,5",\n,,,\n,Lin,2,\n'],
  ["with a title above the header", 'Price list,\n\nname,price\nZoë,"1,5"\nLin,2'],
  ["with spaces after the commas", 'name, price\nZoë, "1,5"\nLin, 2'],
  ["with its header repeated", 'name,price\nZoë,"1,5"\nname,price\nLin,2'],
  ["with a group's name above the header", ',Costs\nname,price\nZoë,"1,5"\nLin,2'],
])("a CSV %s is parsed into rows", async (_, text) => {
  expect(await parseCsvItems(text)).toEqual(ROWS);
});

test.each([
  ["a company called Total", "name,stations\nShell,40\nEsso,25\nTotal,31"],
  ["a company whose figure happens to be the sum", "name,country,stations\nShell,UK,40\nEsso,US,25\nTotal,France,65"],
  ["a company that ranks third", "name,rank\nShell,1\nEsso,2\nTotal,3"],
  ["a title that starts with the word", "title,year,note\nAlien,1,a\nHeat,3,b\nTotal Recall,4,"],
  ["a first row of words above figures", "plan,price,seats\nStarter,Free,Unlimited\nTeam,$12,10\nFirm,$40,50"],
  ["a last row with only its number", "id,name\n2,Zoë\n3,Lin\n5,"],
])("%s is retained as a row", async (_, text) => {
  expect(await parseCsvItems(text)).toHaveLength(3);
});

test("a pasted total row is retained", () => {
  expect(parseListText("name\tprice\nZoë\t3\nLin\t2\nTotal\t5")).toHaveLength(3);
});

test("Excel's Unicode text is parsed into rows", async () => {
  expect(await parseCsvItems("\ufeffname\tprice\r\nZoë\t1,5\r\nLin\t2", "utf16le")).toEqual(ROWS);
});

test.each([
  ["name,price\nLin,2\nZoë,1,5\nAda,3", "“5” in row 3 is under no column name"],
  ["name,price\nLin,2\nZoë\nAda,3", "Row 3 has 1 cell where the header has 2"],
  ['name,price\n"Lin,2\nAda,3', "Row 2 has a quotation mark"],
  ["size\n1,5\n2,5", "“size” in row 1 may be a title, or the name of the only column"],
  ["<html><table><tr><td>name", "is a web page, not a list"],
  ["name,size,\n,width,height\nLin,2,3\nAda,3,4", "is under no column name"],
  ["name,name\na,b", "Two columns are named “name”"],
  ["name,price\n", "no rows"],
  ["Ideas for spring\n\nidea\nA fox", "may be a title"],
])("%j is rejected with the cause", async (text, cause) => {
  await expect(parseCsvItems(text)).rejects.toThrow(cause);
});

test("a Windows-1252 file keeps its letters and currency signs", async () => {
  expect(await parseCsvItems("name,price\nCr\xe8me \x96 Zo\xeb\x92s,\x805", "latin1")).toEqual([
    { name: "Crème – Zoë’s", price: "€5" },
  ]);
});

test.each([
  ["units", "name,width\nLabel,cm\nDesk,120\nShelf,80", "“Label, cm” looks like a row of units"],
  ["units with no label", "name,price\n,per head\nZoë,3\nLin,2", "“per head” looks like a row of units"],
  ["a placeholder in brackets", "act,stage\nTrio,(TBC)\nDuo,1\nSolo,2", "“Trio, (TBC)” looks like a row of units"],
  ["a total", "name,price\nZoë,3\nLin,2\nTotal,5", "“Total, 5” looks like a total"],
  ["a total with no label", "name,price\nZoë,3\nLin,4\n,7", "“7” looks like a total"],
  ["a total with a gap", "name,town,age\nLin,Ely,20\nAda,Rye,30\nTotal,,25", "“Total, 25” looks like a total"],
])("a row that looks like %s is retained with a warning", async (_, text, warning) => {
  const items = await parseCsvItems(text);
  expect(items).toHaveLength(3);
  expect(getRowWarnings(items)).toEqual([expect.stringContaining(warning)]);
});

test.each([
  ["About | Harbor", "Jobs | Harbor"],
  ["Hello, world", "Goodbye, all"],
  ["Slow; steady", "title"],
])("a single column does not split %j", async (firstTitle, secondTitle) => {
  expect(await parseCsvItems(`title\n${firstTitle}\n${secondTitle}`)).toEqual([
    { title: firstTitle },
    { title: secondTitle },
  ]);
});

test("a title above the header produces a warning", async () => {
  const { warnings } = await parseCsv("Price list,\nname,price\nLin,2");
  expect(warnings).toEqual([expect.stringContaining("Row 1 (“Price list”) is above the header in row 2")]);
});

test("a workbook's first sheet is read as displayed, with a warning about the other sheets", async () => {
  const formats = { name: "General", price: "[$£-809]#,##0.00", off: "0%", day: "d mmm yyyy", code: "General" };
  const columns = Object.entries(formats).map(([key, numFmt]) => ({ header: key, key, numFmt }));
  const data = [{ name: "Zoë", price: 1234.5, off: 0.15, day: new Date("2026-03-04"), code: 4006381333931 }];
  const sheets = [
    { name: "Prices", columns, data },
    { name: "Notes", rows: [["Draft"]] },
  ];
  expect(await parseListFile(await writeXlsx({ sheets }), "renamed.csv")).toEqual({
    items: [{ name: "Zoë", price: "£1,234.50", off: "15%", day: "4 Mar 2026", code: "4006381333931" }],
    warnings: ["Only the sheet “Prices” was read, not “Notes”."],
  });
});

test("pasted lines keep their commas and quotes", () => {
  expect(parseListText(' A fox, flat\r\n\r\n"Bold" and warm\n\tIndented\t\n')).toEqual([
    "A fox, flat",
    '"Bold" and warm',
    "Indented",
  ]);
});

test("pasted cells are parsed as rows, or as lines if there is one column", () => {
  expect(parseListText("name\tprice\nZoë\t1,5\nLin\t2\n")).toEqual(ROWS);
  expect(parseListText('"Two\nlines"\nOne')).toEqual(["Two\nlines", "One"]);
});

test("rows round-trip through their text form", () => {
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,;"\t\né') }).map((text) => `x${text}x`);
  const table = fc
    .subarray(["name", "title", "price"], { minLength: 1 })
    .chain((names) => fc.array(fc.record(Object.fromEntries(names.map((name) => [name, cell]))), { minLength: 1 }));
  fc.assert(
    fc.property(table, (rows) => void expect(parseListText(formatListText(rows))).toEqual(rows)),
    { seed: 7 },
  );
});
