import { useEffect, useState, type ReactNode } from "react";
import { runCommandForKey } from "../kit/window-commands.ts";
import { FaultBoundary } from "../kit/problem.tsx";
import { Runs } from "./runs-on-demand.ts";
import { openRuns, useView } from "../model/view-store.ts";
import { formatView } from "../model/view.ts";

/** The inspector alone, as an iframe in a notebook's cell shows it. */
export function EmbeddedRuns(): ReactNode {
  const runs = useView((view) => view.runs);
  const [first] = useState(runs);
  useEffect(() => {
    addEventListener("keydown", runCommandForKey);
    const stop = useView.subscribe((view, before) => {
      if (view.page === null) return;
      // A page, such as an error's source, needs the whole window.
      parent.location.hash = formatView(view);
      useView.setState(before);
    });
    return () => (removeEventListener("keydown", runCommandForKey), stop());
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
