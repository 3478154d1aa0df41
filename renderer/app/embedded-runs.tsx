import { useEffect, useState, type ReactNode } from "react";
import { obeyKey } from "../kit/window-commands.ts";
import { FaultBoundary } from "../kit/problem.tsx";
import { Runs } from "./runs-on-demand.ts";
import { openRuns, useView } from "../model/view-store.ts";
import { formatView } from "../model/view.ts";

/** Whether this page is the inspector in a notebook's cell. */
export const IN_CELL = window.parent !== window;

// A frame's history is the window's too, and Back must not walk through every cell's.
if (IN_CELL) history.pushState = history.replaceState.bind(history);

export function EmbeddedRuns(): ReactNode {
  const runs = useView((view) => view.runs);
  const [first] = useState(runs);
  useEffect(() => {
    addEventListener("keydown", obeyKey);
    const stop = useView.subscribe((view, before) => {
      if (view.page === null) return;
      // A page, such as an error's source, needs the whole window.
      parent.location.hash = formatView(view);
      useView.setState(before);
    });
    return () => (removeEventListener("keydown", obeyKey), stop());
  }, []);
  return (
    <main className="fill">
      <FaultBoundary key={runs.join("/")}>
        {runs.length > 0 ? (
          <Runs ids={runs} />
        ) : (
          <button className="empty link" onClick={() => openRuns(first)}>
            Show it again
          </button>
        )}
      </FaultBoundary>
    </main>
  );
}
