import { Columns3 } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { FieldColumn } from "../../../engine/host/protocol.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { setParam, useView } from "../../model/view-store.ts";
import type { TableLayout } from "./table-layout.ts";

/** A path has no line end, since an odd key in it is written as JSON. */
const BETWEEN = "\n";

/** The columns that the address names, or null to leave the choice to the table. */
export function useChosenFields(): string[] | null {
  return useView(({ params }) => params.fields)?.split(BETWEEN) ?? null;
}

export function ColumnChooser({ fields, layout }: { fields: FieldColumn[]; layout: TableLayout }): ReactNode {
  const [open, setOpen] = useState(false);
  const chosen = useChosenFields();
  const all = [...fields.map(({ path }) => path), ...layout.allFacts];
  const shown = [...layout.fields.map(({ path }) => path), ...layout.facts];
  const paths = chosen?.filter(Boolean) ?? shown;
  const choose = (some: string[]): void => setParam("fields", some.join(BETWEEN) || BETWEEN);
  return (
    <>
      <button className="link state" onClick={() => setOpen(true)}>
        <Columns3 /> Columns: {shown.length} of {all.length}
      </button>
      {open && (
        <Dialog label="Columns" className="column-chooser" onClose={() => setOpen(false)}>
          <h2>Columns</h2>
          <div className="scroll">
            {all.map((path) => (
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
            <button className="button" onClick={() => choose(all)}>
              All
            </button>
            <button className="button" onClick={() => choose([])}>
              None
            </button>
            <button className="button" disabled={!chosen} onClick={() => setParam("fields", null)}>
              Default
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
