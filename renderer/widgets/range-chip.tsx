import { X } from "lucide-react";
import type { ReactNode } from "react";
import { changeView, useView } from "../model/view-store.ts";
import { formatInterval } from "../model/time-scale.ts";

/** Shows that a range of time is selected, and clears it. */
export function RangeChip(): ReactNode {
  const range = useView((view) => view.range);
  if (!range) return null;
  return (
    <button className="chip" aria-pressed title="Clear the range" onClick={() => changeView({ range: null })}>
      {formatInterval(range)} <X />
    </button>
  );
}
