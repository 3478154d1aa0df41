import { Columns3 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { FieldColumn } from "../../../engine/host/protocol.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { setParam, useView } from "../../model/view-store.ts";

/** A path has no line end, since an odd key in it is written as JSON. */
const BETWEEN = "\n";

/** The paths that the address names, or null to leave the choice to the table. */
export function useChosenFields(): string[] | null {
  return useView(({ params }) => params.fields)?.split(BETWEEN) ?? null;
}

export function ColumnChooser({ all, shown }: Record<"all" | "shown", FieldColumn[]>): ReactNode {
  const [open, setOpen] = useState(false);
  const chosen = useChosenFields();
  const paths = chosen?.filter(Boolean) ?? shown.map(({ path }) => path);
  const choose = (some: string[]): void => setParam("fields", some.join(BETWEEN) || BETWEEN);
  if (all.length === 0) return null;
  return (
    <>
      <button className="link state" onClick={() => setOpen(true)}>
        <Columns3 /> Columns: {shown.length} of {all.length}
      </button>
      {open && (
        <Dialog label="Columns" className="column-chooser" onClose={() => setOpen(false)}>
          <h2>Arguments and results</h2>
          <div className="scroll">
            {all.map(({ path }) => (
              <label key={path}>
                <input
                  type="checkbox"
                  checked={paths.includes(path)}
                  onChange={({ target }) =>
                    choose(target.checked ? [...paths, path] : paths.filter((one) => one !== path))
                  }
                />
                {path}
              </label>
            ))}
          </div>
          <footer>
            <button className="button" onClick={() => choose(all.map(({ path }) => path))}>
              All
            </button>
            <button className="button" onClick={() => choose([])}>
              None
            </button>
            <button className="button" disabled={!chosen} onClick={() => setParam("fields", null)}>
              Those that differ
            </button>
            <button className="button primary" onClick={() => setOpen(false)}>
              Close
            </button>
          </footer>
        </Dialog>
      )}
    </>
  );
}
