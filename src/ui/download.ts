export function startDownload(source: string | Blob, filename = ""): void {
  const href = typeof source === "string" ? source : URL.createObjectURL(source);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  if (href !== source) setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
