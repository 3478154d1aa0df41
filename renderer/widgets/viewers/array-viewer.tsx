import { useMemo, useState, type ReactNode } from "react";
import { parseNpy, type NpyArray } from "./formats/npy.ts";
import { TableAndPlot, useTableChoices } from "./table-and-plot.tsx";
import { useParsed } from "./use-parsed.ts";
import type { ViewerProps } from "./viewer.ts";

export function ArrayViewer(props: ViewerProps): ReactNode {
  const choices = useTableChoices();
  const [wanted, setWanted] = useState<number[]>([]);
  const array = useParsed(parseNpy, props);
  const table = useMemo(
    () => typeof array !== "string" && array.table(leadingOf(array, wanted)),
    [array, wanted],
  );
  if (typeof array === "string" || !table) return props.fallback(array as string);
  const leading = leadingOf(array, wanted);
  return (
    <TableAndPlot name={props.name} table={table} notes={[]} {...choices}>
      <span className="muted">
        {array.dtype} {array.shape.join("×")}
      </span>
      {leading.length > 0 && (
        <span className="viewer-slice">
          [
          {leading.map((position, axis) => (
            <span key={axis}>
              <input
                type="number"
                aria-label={`Index along axis ${axis}`}
                min={0}
                max={(array.shape[axis] ?? 1) - 1}
                value={position}
                onChange={({ target }) => setWanted(leading.with(axis, Math.trunc(Number(target.value))))}
              />
              ,{" "}
            </span>
          ))}
          :, :]
        </span>
      )}
    </TableAndPlot>
  );
}

function leadingOf({ shape }: NpyArray, wanted: number[]): number[] {
  return shape.slice(0, -2).map((length, axis) => Math.max(0, Math.min(wanted[axis] ?? 0, length - 1)));
}
