import type { LucideIcon } from "lucide-react";
import { formatShortcut } from "./keys";

export type CommandSection = "Add" | "Edit" | "Select" | "Move about" | "Run" | "Studio";

export interface Command {
  label: string;
  section: CommandSection;
  icon?: LucideIcon;
  /** The shortcuts that run the command. Menus display the first one. */
  keys?: string[];
  /** The text that menus display instead of the first shortcut. */
  keysLabel?: string;
  /**
   * With `clipboard`, the shortcut arrives as a clipboard event. With `canvas`, it works only while the canvas has the
   * focus. By default it works everywhere except in text fields and dialogs.
   */
  shortcutScope?: "clipboard" | "canvas";
  /** The command is only useful as a shortcut, so menus omit it. */
  isShortcutOnly?: boolean;
  /** The shortcut also works in the page view, where the canvas is hidden. */
  isInPageView?: boolean;
  isInSelectionMenu?: boolean;
  isEnabled?(): boolean;
  run(event?: KeyboardEvent): unknown;
}

export function getShortcut({ keys, keysLabel = keys?.[0] }: Command): string | undefined {
  return keysLabel && formatShortcut(keysLabel);
}

export function isAvailable(command: Command): boolean {
  return command.isEnabled?.() ?? true;
}
