import { readFileSync } from "node:fs";
import { woff2Decode } from "woff-lib/decode";
import { INTER_FONT_PATH } from "../support/fonts";

export const LOGO_SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="4"/></svg>';

export const DESIGN_MD = `---
name: Lowtide
colors:
  Rust: "#b5451b"
  Sea: "#1f4a4d"
typography:
  body: { fontFamily: Q, fontSize: 18px }
---
`;

/** Returns Inter with the family name "Q 9pt", which has the same length. */
export async function createOpticalFont() {
  const bytes = Buffer.from(await woff2Decode(readFileSync(INTER_FONT_PATH)));
  const encode = (text) => Buffer.from(text, "utf16le").swap16().toString("latin1");
  return Buffer.from(bytes.toString("latin1").replaceAll(encode("Inter"), encode("Q 9pt")), "latin1");
}

export function createKit(studio, fields = {}) {
  return studio.post("/brand-kits", { name: "Lowtide", colors: [{ name: "Rust", value: "#b5451b" }], ...fields });
}

export async function editKit(studio, id, fields) {
  const { revision, kit } = (await studio.get("/brand-kits")).find((storedKit) => storedKit.id === id);
  return studio.put(`/brand-kits/${id}`, { revision, kit: { ...kit, ...fields } });
}

export async function setWorkflowKit(studio, workflowId, brand) {
  const workflow = await studio.get(`/workflows/${workflowId}`);
  await studio.put(`/workflows/${workflowId}`, { ...workflow, context: { ...workflow.context, brand } });
}
