// The keys, the palette and the help. All three read the one registry in kit/window-commands.ts, and hold no
// command of a pane.
import "./commands.css";
import { Keyboard, Search } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Dialog } from "../../kit/dialog.tsx";
import { formatKeys } from "../../kit/keys.ts";
import { runCommandForKey, groupedCommands, useWindowCommands } from "../../kit/window-commands.ts";
import { FaultBoundary } from "../../kit/problem.tsx";
import { onDemand } from "../../kit/on-demand.tsx";

const Palette = onDemand(async () => (await import("./palette.tsx")).Palette);
Palette.fetchSoon();

/** Listens to the keys, and shows the palette and the help with the buttons that open them. */
export function Commands(): ReactNode {
  const [shown, setShown] = useState<"palette" | "help" | null>(null);
  const close = (): void => setShown(null);
  useWindowCommands([
    { group: "Window", title: "Show all commands", keys: "Mod+K", run: () => setShown("palette") },
    { group: "Window", title: "Show the keys", keys: "?", run: () => setShown("help") },
  ]);
  useEffect(() => {
    addEventListener("keydown", runCommandForKey);
    return () => removeEventListener("keydown", runCommandForKey);
  }, []);
  return (
    <footer className="command-bar">
      <button className="command-opener" onClick={() => setShown("palette")}>
        <Search /> Commands <kbd>{formatKeys("Mod+K")}</kbd>
      </button>
      <button className="icon-button" aria-label="Keys" title="Keys (?)" onClick={() => setShown("help")}>
        <Keyboard />
      </button>
      <FaultBoundary key={shown}>{shown === "palette" && <Palette onClose={close} />}</FaultBoundary>
      {shown === "help" && <Help onClose={close} />}
    </footer>
  );
}

function Help({ onClose }: { onClose: () => void }): ReactNode {
  const [groups] = useState(() => groupedCommands(({ keys }) => keys !== undefined));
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
