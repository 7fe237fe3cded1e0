/**
 * Returns the page in `prompt` with its `h1` set to `heading` and all other content preserved, or undefined if `prompt`
 * has no page.
 */
export function revisePage(prompt, heading) {
  const page = /<page>\n(.*)\n<\/page>/s.exec(prompt)?.[1].trim();
  if (!page) return undefined;
  const isDocument = /<html\b.*<\/html>/is.test(page);
  const document = isDocument ? page : `<!doctype html>\n<html>${page.replace(/<!doctype html>/i, "")}</html>`;
  const plainHeading = /(?<=<h1\b[^<>]*>)[^<]*(?=<\/h1>)/;
  return plainHeading.test(document)
    ? document.replace(plainHeading, heading)
    : document.replace(/<\/(?:body|html)>/i, (end) => `<h1>${heading}</h1>${end}`);
}
