import type { ReactNode } from "react";
import type { AttemptRow } from "../../../engine/host/protocol.ts";
import { isLeftWithSlurm, JobFields } from "../cluster/jobs.tsx";
import { useQuery } from "../../connection/use-query.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatCount, formatDuration } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { RerunButton } from "../relaunch/rerun-button.tsx";
import { useRunClock, type Column } from "../../model/column.ts";
import { AgentHistory } from "../state/agents-pane.tsx";
import { timing } from "../../model/timing.ts";
import { CommandFields } from "../tasks/command-fields.tsx";
import { WorkStateLabel } from "../tasks/work-state-label.tsx";
import { ErrorView } from "../../widgets/values/error-view.tsx";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { Field, WorkLink } from "../../widgets/field.tsx";
import { AttemptFolder } from "./attempt-folder.tsx";
import { CacheFields } from "./cache-fields.tsx";
import { Origin } from "./origin.tsx";
import { Output } from "./output.tsx";

const MAX_LINKS = 50;

export function WorkDetails({ column, uid }: { column: Column; uid: string }): ReactNode {
  const { side } = column;
  const run = column.momentId;
  const { data: work, error } = useQuery("workDetail", [run, uid]);
  const now = useRunClock(column, work?.finished === null);
  if (work === undefined) return <Problem>{error}</Problem>;
  if (work === null) return <Empty title={`This run has no ${uid}`} />;

  const { waited, ran } = timing(work, now);
  const left = isLeftWithSlurm(column.run, work);
  const service = work.kind === "service";
  // A resume can run it again between two looks, so its state alone may not change.
  const outcome = `${work.state} ${work.finished}`;
  const facts = [
    work.backend !== null && `on ${work.backend}`,
    work.cycle !== null && `cycle ${work.cycle}`,
    `waited ${formatDuration(waited)}`,
    ran !== null && `ran ${formatDuration(ran)}`,
    work.reused && "reused from the record",
    work.superseded && "not asked for since the last resume",
  ];
  const value = (name: string, part: "args" | "result" | "agentState", version: string): ReactNode => (
    <Field name={name}>
      <ValueTree {...{ run, version }} source={{ of: "work", uid, part }} />
    </Field>
  );
  const links = (name: string, named: (string | null)[]): ReactNode => {
    const uids = [...new Set(named)].filter((to) => to !== null);
    return (
      uids.length > 0 && (
        <Field name={name}>
          {uids.slice(0, MAX_LINKS).map((to) => (
            <WorkLink key={to} side={side} uid={to} />
          ))}
          {uids.length > MAX_LINKS && `and ${formatCount(uids.length - MAX_LINKS)} more`}
        </Field>
      )
    );
  };
  return (
    <div className="detail">
      <header>
        <h3>{work.name}</h3>
        <code className="muted">{uid}</code>
        {left ? <WorkStateLabel work={work} run={column.run} /> : <StateLabel state={work.state} />}
        <span className="muted">{facts.filter(Boolean).join(" · ")}</span>
        <RerunButton run={column.present} work={work} />
      </header>
      {work.error && <ErrorView error={work.error} run={work.reused ? undefined : run} />}
      <JobFields {...{ work, now }} />
      {service && <AgentHistory column={column} agent={work} />}
      {!service && work.stateVersion !== null && value("State after", "agentState", work.stateVersion)}
      {value("Arguments", "args", outcome)}
      {work.kind === "task" && work.history.length > 0 && <CommandFields {...{ run, uid }} />}
      {work.state === "done" && !service && value("Result", "result", outcome)}
      {work.history.map((attempt) => (
        <Attempt
          key={attempt.execution}
          {...{ run, uid, attempt, now }}
          shown={work.error?.message}
          left={left && attempt.execution === work.jobs?.at(-1)?.execution}
        />
      ))}
      {work.kind === "task" && <CacheFields {...{ column, work }} />}
      {links("Caused by", work.causes)}
      {links("Needs", work.dependencies)}
      {links("Agent", [work.service])}
      <Origin {...{ column, work }} />
    </div>
  );
}

interface AttemptProps {
  run: string;
  uid: string;
  attempt: AttemptRow;
  now: number;
  /** The message of the error that is on show above. */
  shown: string | undefined;
  /** Its job may still be running and printing. */
  left: boolean;
}

function Attempt({ run, uid, attempt, now, shown, left }: AttemptProps): ReactNode {
  const { execution, state, started, finished, worker, error } = attempt;
  return (
    <>
      <Field name={`Attempt ${attempt.attempt}`}>
        <p className="attempt">
          {left ? (
            <StateLabel state="interrupted">not followed after</StateLabel>
          ) : (
            <StateLabel state={state} />
          )}{" "}
          <span>{formatDuration((finished ?? now) - started)}</span> <span className="muted">{worker}</span>
        </p>
        {error && error.message !== shown && <ErrorView error={error} />}
      </Field>
      <AttemptFolder {...{ run, uid, execution }} live={finished === null || left} done={state === "done"} />
      <Output {...{ run, uid, execution }} live={finished === null || left} />
    </>
  );
}
