const IS_APPLE = /Mac|iPhone|iPad/.test(globalThis.navigator?.platform);

const KEY_LABELS: Record<string, string> = {
  ...(IS_APPLE ? { Mod: "⌘", Shift: "⇧", Alt: "⌥", Delete: "⌫", Enter: "↩" } : { Mod: "Ctrl" }),
  Escape: "Esc",
};

type KeyEvent = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

function splitShortcut(shortcut: string): string[] {
  return shortcut.split(/\+(?=.)/);
}

/**
 * Identifies a letter by `key`, so that Z is Undo on AZERTY and Dvorak. Falls back to the physical `code` on a layout
 * without Latin letters.
 */
function getKeyName({ key, code }: KeyEvent): string {
  if (/^[a-z]$/i.test(key)) return key.toUpperCase();
  return /^[\x20-\x7e]$/.test(key) || !code.startsWith("Key") ? key : code.slice(3);
}

/**
 * `shortcut` has the form `Mod+Shift+Z`. A symbol such as `?` matches with or without Shift. A digit matches by `code`,
 * because Shift changes its `key`.
 */
export function matchesShortcut(shortcut: string, event: KeyEvent): boolean {
  const parts = splitShortcut(shortcut);
  const key = parts.at(-1) ?? "";
  if (parts.includes("Mod") !== (event.ctrlKey || event.metaKey) || parts.includes("Alt") !== event.altKey)
    return false;
  if (/^\W$/.test(key)) return event.key === key;
  return (
    parts.includes("Shift") === event.shiftKey &&
    (/^\d$/.test(key) ? event.code === `Digit${key}` : getKeyName(event) === key)
  );
}

/** Formats `shortcut` with the key labels of the current platform. */
export function formatShortcut(shortcut: string): string {
  return splitShortcut(shortcut)
    .map((part) => KEY_LABELS[part] ?? part)
    .join(IS_APPLE ? " " : "+");
}
