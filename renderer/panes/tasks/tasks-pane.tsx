// A list of work for each backend, and the filters that all lists of work share. The host filters and pages the
// rows.
import "./tasks.css";
import type { ReactNode } from "react";
import type { BackendLoad } from "../../../engine/host/protocol.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { isUnfinished, type Column } from "../../model/column.ts";
import { useFilter } from "../../model/view-store.ts";
import { WorkList } from "./work-list.tsx";

const MAX_SLOT_LIGHTS = 12;

export function TasksPane({ column }: { column: Column }): ReactNode {
  const filter = useFilter();
  if (column.run.backends.length === 0) {
    return <Empty title={column.live ? "Starting…" : "The run ended before it had any backend"} />;
  }
  // Only once the run has ended, so that no list moves while it goes on.
  const ended = !isUnfinished(column.present) && column.present.progress === 1;
  const unused = column.present.backends.flatMap(({ name, total }) => (ended && total === 0 ? name : []));
  const used = column.run.backends.filter(({ name }) => !unused.includes(name));
  if (used.length === 0) return <Empty title={`Nothing ran on ${unused.join(", ")}`} />;
  return (
    <>
      <div className="backends scroll">
        {used.map((backend) => (
          <WorkList
            key={JSON.stringify([backend.name, filter])}
            name={backend.name}
            {...{ column, lane: { backend: backend.name }, filter }}
          >
            <Load backend={backend} />
          </WorkList>
        ))}
      </div>
      {unused.length > 0 && <p className="unused-backends muted clip">Nothing ran on {unused.join(", ")}.</p>}
    </>
  );
}

function Load({ backend: { name, kind, slots, running, pending } }: { backend: BackendLoad }): ReactNode {
  const busy = slots === null ? `${running} running` : `${running} running on ${formatCount(slots, "slot")}`;
  return (
    <>
      {kind !== name && <span className="muted">{kind}</span>}
      {slots !== null && slots <= MAX_SLOT_LIGHTS ? (
        <span className="slots" role="img" aria-label={busy} title={busy}>
          {Array.from({ length: slots }, (_, slot) => (
            <i key={slot} data-busy={slot < running} />
          ))}
        </span>
      ) : (
        running > 0 && (
          <span className="muted" title={busy}>
            {kind === "slurm" ? `${running} running` : busy}
          </span>
        )
      )}
      {pending > 0 && <span className="muted">{formatCount(pending)} pending</span>}
    </>
  );
}
