import "./commands.css";
import { Command } from "cmdk";
import { Keyboard, Search } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Dialog } from "../../kit/dialog.tsx";
import { formatKeys } from "../../kit/keys.ts";
import {
  obeyKey,
  offeredCommands,
  useWindowCommands,
  type WindowCommand,
} from "../../kit/window-commands.ts";

/** Listens to the keys, and shows the palette and the help with the buttons that open them. */
export function Commands(): ReactNode {
  const [shown, setShown] = useState<"palette" | "help" | null>(null);
  const close = (): void => setShown(null);
  useWindowCommands([
    { group: "Window", title: "Show all commands", keys: "Mod+K", run: () => setShown("palette") },
    { group: "Window", title: "Show the keys", keys: "?", run: () => setShown("help") },
  ]);
  useEffect(() => {
    addEventListener("keydown", obeyKey);
    return () => removeEventListener("keydown", obeyKey);
  }, []);
  return (
    <footer className="command-bar">
      <button className="command-opener" onClick={() => setShown("palette")}>
        <Search /> Commands <kbd>{formatKeys("Mod+K")}</kbd>
      </button>
      <button className="icon-button" aria-label="Keys" title="Keys (?)" onClick={() => setShown("help")}>
        <Keyboard />
      </button>
      {shown === "palette" && <Palette onClose={close} />}
      {shown === "help" && <Help onClose={close} />}
    </footer>
  );
}

function Palette({ onClose }: { onClose: () => void }): ReactNode {
  const [groups] = useState(() => grouped(({ disabled }) => !disabled));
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

function Help({ onClose }: { onClose: () => void }): ReactNode {
  const [groups] = useState(() => grouped(({ keys }) => keys !== undefined));
  return (
    <Dialog label="Keys" className="key-help" onClose={onClose}>
      <h2>Keys</h2>
      <div>
        {groups.map(([group, commands]) => (
          <section key={group}>
            <h3 className="muted">{group}</h3>
            {commands.map(({ title, keys = "" }) => (
              <p key={title}>
                {title} <kbd>{formatKeys(keys)}</kbd>
              </p>
            ))}
          </section>
        ))}
      </div>
      <footer>
        <button className="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}

function grouped(wanted: (command: WindowCommand) => boolean): [string, WindowCommand[]][] {
  const commands = offeredCommands().filter(wanted);
  const names = new Set(commands.map(({ group }) => group));
  return [...names].map((name) => [name, commands.filter(({ group }) => group === name)]);
}

function hasEveryWord(value: string, search: string): number {
  const words = search.toLowerCase().split(/\s+/);
  return Number(words.every((word) => value.toLowerCase().includes(word)));
}
