import "./viewers.css";
import type { ReactNode, WheelEvent } from "react";
import { onDemand } from "../../kit/on-demand.tsx";
import type { AtomsProps } from "./recorded-atoms.tsx";

const RecordedAtoms = onDemand(async () => (await import("./recorded-atoms.tsx")).RecordedAtoms);

/** A recorded ASE `Atoms`, or a list of them, in 3D. It has a height of its own. */
export function AtomsView(props: AtomsProps): ReactNode {
  return (
    <div className="atoms-view" onWheelCapture={scrollPast}>
      <RecordedAtoms {...props} />
    </div>
  );
}

/** It stands in a pane that scrolls, so the wheel zooms only after a click, or with Ctrl. */
function scrollPast(event: WheelEvent): void {
  if (!event.ctrlKey && !event.currentTarget.matches(":focus-within")) event.stopPropagation();
}
