import type { LucideIcon } from "lucide-react";
import { showErrorToast } from "../../ui/toast";
import { type Command, getShortcut, isAvailable } from "./command";
import { editingCommands } from "./editing";
import { studioCommands } from "./studio";

/** Buttons, menus, shortcuts, the search and the help dialog all derive from this table. */
export const commands = { ...editingCommands, ...studioCommands };
export const allCommands: Command[] = Object.values(commands);

export async function executeCommand(command: Command, event?: KeyboardEvent): Promise<void> {
  try {
    await command.run(event);
  } catch (error) {
    showErrorToast(error);
  }
}

/** The view model of a command, for a menu item or a button. */
export interface MenuCommand {
  label: string;
  icon?: LucideIcon;
  shortcut?: string;
  run(): void;
}

export function toMenuCommand(command: Command): MenuCommand {
  return {
    label: command.label,
    icon: command.icon,
    shortcut: getShortcut(command),
    run: () => void executeCommand(command),
  };
}

/** Returns the commands that are enabled for the current selection. */
export function getSelectionCommands(): MenuCommand[] {
  return allCommands.filter((command) => command.isInSelectionMenu && isAvailable(command)).map(toMenuCommand);
}
