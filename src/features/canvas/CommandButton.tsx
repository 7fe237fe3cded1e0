import type { ComponentProps, ReactNode } from "react";
import { toMenuCommand } from "../../editor/commands";
import type { Command } from "../../editor/commands/command";
import { IconButton } from "../../ui/Button";

type CommandButtonProps = { command: Command } & Omit<ComponentProps<typeof IconButton>, "icon" | "label">;

export function CommandButton({ command, ...rest }: CommandButtonProps): ReactNode {
  const { run, icon, ...labelProps } = toMenuCommand(command);
  return icon && <IconButton icon={icon} onClick={run} {...labelProps} {...rest} />;
}
