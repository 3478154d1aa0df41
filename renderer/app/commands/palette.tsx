import { Command } from "cmdk";
import { useState, type ReactNode } from "react";
import { Dialog } from "../../kit/dialog.tsx";
import { formatKeys } from "../../kit/keys.ts";
import { groupedCommands, type WindowCommand } from "../../kit/window-commands.ts";

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [groups] = useState(() => groupedCommands(({ disabled }) => !disabled));
  const choose = ({ run }: WindowCommand): void => {
    // Closed first, since nothing behind a modal dialog can take the focus.
    document.querySelector<HTMLDialogElement>("dialog.palette")?.close();
    onClose();
    run();
  };
  return (
    <Dialog className="palette" label="Commands" onClose={onClose}>
      <Command label="Commands" loop filter={hasEveryWord}>
        <Command.Input data-autofocus placeholder="Type a command" />
        <Command.List>
          <Command.Empty className="muted">No command has these words.</Command.Empty>
          {groups.map(([group, commands]) => (
            <Command.Group key={group} heading={group}>
              {commands.map((command) => (
                <Command.Item
                  key={command.title}
                  value={`${command.title} ${group}`}
                  onSelect={() => choose(command)}
                >
                  <span className="clip">{command.title}</span>
                  {command.keys && <kbd>{formatKeys(command.keys)}</kbd>}
                </Command.Item>
              ))}
            </Command.Group>
          ))}
        </Command.List>
      </Command>
    </Dialog>
  );
}

function hasEveryWord(value: string, search: string): number {
  const words = search.toLowerCase().split(/\s+/);
  return Number(words.every((word) => value.toLowerCase().includes(word)));
}
