import { Maximize2 } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import type { RunsData } from "../../../../engine/host/protocol.ts";
import { useQuery } from "../../../connection/use-query.ts";
import { openRuns } from "../../../model/view-store.ts";
import { useNear } from "../../../kit/use-near.ts";

/** A run's inspector, or two runs side by side. `text` stands in where the workspace does not have them. */
export function RunOutput({ runs: { ids, link }, text }: { runs: RunsData; text: string }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const near = useNear(box);
  const [seen, setSeen] = useState(false);
  if (near && !seen) setSeen(true);
  const { data: found } = useQuery("presentRuns", seen ? ids : null);
  const present = found && found.length === ids.length;

  if (link !== undefined) {
    return (
      <div className="output-note" ref={box}>
        <button className="link" disabled={!present} onClick={() => openRuns(ids)}>
          {link}
        </button>
      </div>
    );
  }
  const title = `Run ${ids.join(" beside run ")}`;
  return (
    <div ref={box}>
      {present === false ? (
        <>
          <pre className="output-text">{text}</pre>
          <p className="output-note">
            This workspace does not have {ids.length > 1 ? "these runs" : "this run"}. Run the cell to get the
            inspector.
          </p>
        </>
      ) : (
        <>
          {/* A frame of the app itself, so that each inspector has its own selection, moment and keys. */}
          <div className="run-frame" data-runs={ids.length}>
            {seen && present && (
              <iframe title={title} src={`/#${new URLSearchParams(ids.map((id) => ["run", id]))}`} />
            )}
          </div>
          <button className="link output-note state" onClick={() => openRuns(ids)}>
            <Maximize2 /> Open in the whole window
          </button>
        </>
      )}
    </div>
  );
}
