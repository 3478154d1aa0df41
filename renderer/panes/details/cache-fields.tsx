import { useState, type ReactNode } from "react";
import type { Reason, TaskOrigin, WorkDetail } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatDuration } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { changeView, openRuns, selectWork } from "../../model/view-store.ts";
import { Field } from "../../widgets/field.tsx";

/** Where a task's result came from, or why it had to run. */
export function CacheFields({ column, work }: { column: Column; work: WorkDetail }): ReactNode {
  const [asked, setAsked] = useState(false);
  const { taken, waitingFor } = work.cache ?? {};
  const version = `${work.state} ${work.finished}`;
  const { data: why, error } = useQuery("why", asked ? [column.momentId, work.uid] : null, { version });
  if (taken) {
    return (
      <Field name="Cached">
        from <OriginLink column={column} origin={taken.from} />, which took {formatDuration(taken.savedMs)}
        {taken.warning && <p className="warn">It was made with other versions: {taken.warning}</p>}
      </Field>
    );
  }
  if (waitingFor && work.state === "pending") {
    return (
      <Field name="Waits for">
        <OriginLink column={column} origin={waitingFor} />, which is doing the same work
      </Field>
    );
  }
  if (work.history.length === 0) return null;
  const reason = (name: string, { text, nearest, differences }: Reason): ReactNode => (
    <div>
      <strong>{name}</strong> {text}{" "}
      {nearest && <OriginLink column={column} origin={nearest} label="Show it" />}
      {differences.map((difference) => (
        <p key={difference}>
          <code>{difference}</code>
        </p>
      ))}
    </div>
  );
  return (
    <Field name="Why it ran">
      {!asked && (
        <button className="link" onClick={() => setAsked(true)}>
          Ask the record and the cache
        </button>
      )}
      <Problem>{error}</Problem>
      {why && reason("The record:", why.record)}
      {why && reason("The cache:", why.cache)}
    </Field>
  );
}

function OriginLink({
  column,
  origin,
  label,
}: {
  column: Column;
  origin: TaskOrigin;
  label?: string;
}): ReactNode {
  const { run, uid } = origin;
  const own = run === column.present.id;
  const { data: present } = useQuery("presentRuns", [run]);
  const name = own ? uid : `${uid} of run ${run}`;
  if (present?.length === 0) return label ? null : `${name} (not in this workspace)`;
  const open = (): void => {
    if (own) return selectWork(column.side, uid);
    openRuns([run]);
    changeView({ work: [uid, null], tab: "selection" });
  };
  return (
    <button className="link" onClick={open}>
      {label ?? name}
    </button>
  );
}
