export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** Escapes `text` for use inside a quoted CSS string. */
export function escapeCss(text: string): string {
  return text.replace(/[\\"'<>&\n\r\f]/g, (char) => `\\${char.charCodeAt(0).toString(16)} `);
}

/**
 * Escapes `text` for any JavaScript string or template literal. The result has no punctuation that is syntax outside
 * one.
 */
export function escapeScript(text: string): string {
  return text.replace(/[^\w ]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
