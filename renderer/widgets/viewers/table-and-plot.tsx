import { useState, type ReactNode } from "react";
import { onDemand } from "../../kit/on-demand.tsx";
import { DataTable } from "../table/data-table.tsx";
import type { ParsedTable } from "./formats/csv.ts";
import { Notes } from "./notes.tsx";
import type { PlotChoices } from "./plot-series.ts";

const ROWS_PER_PAGE = 100;

const ColumnPlot = onDemand(async () => (await import("./column-plot.tsx")).ColumnPlot);

interface Choices extends PlotChoices {
  view: "Table" | "Plot";
}

interface Chooser {
  choices: Choices;
  choose: (change: Partial<Choices>) => void;
}

/** The viewer holds them, so that they outlast a file that cannot be parsed. */
export function useTableChoices(): Chooser {
  const [choices, setChoices] = useState<Choices>({ view: "Table" });
  return { choices, choose: (change) => setChoices({ ...choices, ...change }) };
}

interface Props extends ParsedTable, Chooser {
  name: string;
  /** Shares the row with the choice of view. */
  children?: ReactNode;
}

export function TableAndPlot({ name, table, notes, choices, choose, children }: Props): ReactNode {
  return (
    <div className="fill">
      <div className="viewer-bar">
        <span className="viewer-chips" role="group" aria-label="Show as">
          {(["Table", "Plot"] as const).map((view) => (
            <button
              key={view}
              className="chip"
              aria-pressed={view === choices.view}
              onClick={() => choose({ view })}
            >
              {view}
            </button>
          ))}
        </span>
        {children}
      </div>
      <Notes notes={notes} />
      <div className="viewer-table" hidden={choices.view !== "Table"}>
        <DataTable table={table} pageSize={ROWS_PER_PAGE} />
      </div>
      {choices.view === "Plot" && <ColumnPlot {...{ name, table, choices, choose }} />}
    </div>
  );
}
