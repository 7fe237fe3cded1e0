const UNSAFE_CHARACTER_PATTERN = /[\p{Cc}\p{Bidi_Control}<>:"/\\|?*]+/gu;
/** Windows reserves these device names, with any extension. */
const RESERVED_NAME_PATTERN = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³])\s*(\.|$)/i;
/** Also matches inside a name, where a template such as `{{input.name}}-web` puts it. */
const EXTENSION_PATTERN =
  /\.(a?png|jpe?g|jfif|webp|avif|hei[cf]|gif|tiff?|svg|ico|html?|txt|json|zip)(?![\p{L}\p{N}])/giu;
/** File systems allow 255 bytes, and indexes and an extension must still fit. */
const MAX_STEM_BYTES = 120;

/** Converts `name` to a file name without extension that is valid on every platform. The result may be empty. */
export function sanitizeFileStem(name: string): string {
  const sanitizedName = name
    .normalize("NFC")
    .replace(/\s+/g, " ")
    .trim()
    .replace(EXTENSION_PATTERN, "")
    .replace(UNSAFE_CHARACTER_PATTERN, "-");
  const { read: characterCount } = new TextEncoder().encodeInto(sanitizedName, new Uint8Array(MAX_STEM_BYTES));
  const stem = sanitizedName.slice(0, characterCount).replace(/^[\s.-]+|[\s.-]+$/g, "");
  return RESERVED_NAME_PATTERN.test(stem) ? `_${stem}` : stem;
}

/** Yields `stem`, then `stem (2)`, `stem (3)` and so on. */
export function* generateAlternativeNames(stem: string): Generator<string, never> {
  yield stem;
  for (let count = 2; ; count++) yield `${stem} (${count})`;
}
