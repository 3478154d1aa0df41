import "./saving.css";
import type { ReactNode } from "react";
import type { Cell } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { saveCsv, saveFile } from "./save-file.ts";

interface Props {
  /** Of the plot, and of its files. */
  name: string;
  /** Gives the text of an SVG file. */
  plot: () => Promise<string>;
  /** All of the data, with a header, also where the plot shows it thinned. */
  rows: () => Cell[][] | Promise<Cell[][]>;
}

export function PlotButtons({ name, plot, rows }: Props): ReactNode {
  const { busy, error, perform } = useHostCommand();
  const saveSvg = (): void => perform(async () => saveFile(`${name}.svg`, "image/svg+xml", await plot()));
  const saveData = (): void => perform(async () => saveCsv(`${name}.csv`, await rows()));
  return (
    <span className="plot-buttons">
      {error && (
        <span className="bad clip" role="alert" title={error}>
          {error}
        </span>
      )}
      <button aria-label={`Save ${name} as SVG`} title="Save the plot" onClick={saveSvg}>
        SVG
      </button>
      <button aria-label={`Save ${name} as CSV`} title="Save its data" disabled={busy} onClick={saveData}>
        CSV
      </button>
    </span>
  );
}
