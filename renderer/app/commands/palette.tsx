import { Command } from "cmdk";
import { useState, type ReactNode } from "react";
import { Dialog } from "../../kit/dialog.tsx";
import { formatKeys } from "../../kit/keys.ts";
import { groupedCommands, type WindowCommand } from "../../kit/window-commands.ts";
import { matching } from "./matching.ts";

export function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [groups] = useState(() => groupedCommands(({ disabled }) => !disabled));
  const [search, setSearch] = useState("");
  const choose = ({ run }: WindowCommand): void => {
    // Closed first, since nothing behind a modal dialog can take the focus.
    document.querySelector<HTMLDialogElement>("dialog.palette")?.close();
    onClose();
    run();
  };
  return (
    <Dialog className="palette" label="Commands" onClose={onClose}>
      <Command label="Commands" loop shouldFilter={false}>
        <Command.Input data-autofocus placeholder="Type a command" value={search} onValueChange={setSearch} />
        <Command.List>
          <Command.Empty className="muted">No command has these words.</Command.Empty>
          {matching(groups, search).map(({ group, heading, commands }) => (
            <Command.Group key={group} heading={heading}>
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
