import type { ReactNode } from "react";
import { formatCount } from "../../../kit/format.ts";
import { anglesOf } from "./cell.ts";
import { covalentRadius } from "./elements.ts";
import { composition, type Cell, type Frame, type Structures } from "./frame.ts";
import { AXIS_COLOURS, colourOf } from "./looks.ts";

const MAX_LEGEND = 24;

/** Empty unless every atom's element is known. */
export function formulaOf(counts: [string, number][]): string {
  if (!counts.every(([name]) => covalentRadius(name))) return "";
  return counts.map(([name, count]) => (count === 1 ? name : name + count)).join("");
}

export function Facts({ frame, unit }: { frame: Frame; unit: Structures["unit"] }): ReactNode {
  const counts = composition(frame);
  const formula = formulaOf(counts);
  return (
    <div className="viewer-bar structure-facts">
      {formula && <strong>{formula}</strong>}
      <span>{formatCount(frame.species.length, "atom")}</span>
      <ul aria-label="Species">
        {counts.slice(0, MAX_LEGEND).map(([name, count]) => (
          <li key={name}>
            <i className="viewer-swatch" style={{ background: colourOf(name) }} /> {name}{" "}
            <span className="muted">×{formatCount(count)}</span>
          </li>
        ))}
        {counts.length > MAX_LEGEND && <li className="muted">and {counts.length - MAX_LEGEND} more</li>}
      </ul>
      {frame.cell ? <CellFacts cell={frame.cell} unit={unit} /> : <span className="muted">No cell</span>}
    </div>
  );
}

function CellFacts({ cell, unit }: { cell: Cell; unit: Structures["unit"] }): ReactNode {
  const angles = anglesOf(cell).map((angle) => Number(angle.toFixed(2)));
  const isUpright = angles.every((angle) => angle === 90 || Number.isNaN(angle));
  return (
    <ul aria-label="Cell" title={unit ? undefined : "In the simulation's unit of length"}>
      {cell.map((vector, axis) => (
        <li key={axis}>
          <i style={{ borderColor: AXIS_COLOURS[axis] }}>{"abc"[axis]}</i> {Math.hypot(...vector).toFixed(3)}{" "}
          {unit}
        </li>
      ))}
      {angles.map(
        (angle, axis) =>
          !isUpright &&
          !Number.isNaN(angle) && (
            <li key={axis}>
              <i>{"αβγ"[axis]}</i> {angle}°
            </li>
          ),
      )}
    </ul>
  );
}
