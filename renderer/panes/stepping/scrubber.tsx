import { ChevronLeft, ChevronRight } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { useWindowCommands } from "../../kit/window-commands.ts";
import type { Column } from "../../model/column.ts";
import { changeView, useView } from "../../model/view-store.ts";
import { momentName, stopOf, stopsOf } from "../../model/position.ts";

/** Moves that come closer together than this are a drag, or a key that is held. */
const DRAG_GAP_MS = 50;

/** A single move changes the moment at once. A drag changes it where it starts and where it rests. */
export function Scrubber({ columns }: { columns: Column[] }): ReactNode {
  const at = useView((view) => view.at);
  const [dragged, setDragged] = useState<{ at: string | null }>();
  const [lastMoved, setLastMoved] = useState(-Infinity);
  useEffect(() => {
    if (!dragged) return;
    const timer = setTimeout(() => {
      changeView(dragged);
      setDragged(undefined);
    }, DRAG_GAP_MS);
    return () => clearTimeout(timer);
  }, [dragged]);

  const stops = stopsOf(columns.map(({ present }) => present));
  const shown = dragged ? dragged.at : at;
  const stop = shown === null ? stops.count : Math.min(stopOf(shown), stops.count);
  const moveTo = (next: number): void => {
    const move = { at: next >= stops.count ? null : stops.at(next) };
    const dragging = performance.now() - lastMoved < DRAG_GAP_MS;
    setLastMoved(performance.now());
    setDragged(dragging ? move : undefined);
    if (!dragging) changeView(move);
  };
  const group = "Looking back";
  const back = { group, title: "One step back", keys: "[", disabled: stop <= 0, run: () => moveTo(stop - 1) };
  const on = {
    group,
    title: "One step forward",
    keys: "]",
    disabled: shown === null,
    run: () => moveTo(stop + 1),
  };
  const now = {
    group,
    title: "Back to the present",
    keys: "\\",
    disabled: shown === null,
    run: () => moveTo(Infinity),
  };
  useWindowCommands([back, on, now]);

  const place = shown === null ? "the present" : `before ${momentName(shown)}`;
  const button = ({ title, keys, disabled, run }: typeof back, icon: ReactNode): ReactNode => (
    <button
      className="icon-button"
      aria-label={title}
      aria-disabled={disabled}
      title={`${title} (${keys})`}
      onClick={disabled ? undefined : run}
    >
      {icon}
    </button>
  );
  return (
    <div className="scrubber" data-past={shown !== null}>
      {button(back, <ChevronLeft />)}
      <input
        type="range"
        aria-label="Moment"
        aria-valuetext={place}
        // With no stop yet, the knob still belongs at the present's end.
        max={stops.count || 1}
        value={stops.count === 0 ? 1 : stop}
        disabled={stops.count === 0}
        onChange={(event) => moveTo(event.target.valueAsNumber)}
      />
      {button(on, <ChevronRight />)}
      <span className="scrubber-place">{shown === null ? "Latest" : `Before ${momentName(shown)}`}</span>
      <button className="link" disabled={now.disabled} title={`${now.title} (${now.keys})`} onClick={now.run}>
        To latest
      </button>
    </div>
  );
}
