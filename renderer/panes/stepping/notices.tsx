import type { ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { JobsLeftNotice } from "../cluster/jobs.tsx";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Problem } from "../../kit/problem.tsx";
import { ChangesNotice } from "../relaunch/changes-notice.tsx";
import { ErrorView } from "../../widgets/values/error-view.tsx";
import { control } from "../../model/command-span.ts";
import { pauseCause } from "../../model/position.ts";
import { useView } from "../../model/view-store.ts";
import { LimitNotice } from "./limits.tsx";
import { Question } from "./question.tsx";

/** What a run needs its user to know, whichever view is open. */
export function Notices({ run }: { run: RunOverview }): ReactNode {
  const { pause, changedSources } = run;
  const cause = pause && pauseCause(pause);
  // The Conversation view has the question where it was asked.
  const inPlace = useView(({ view, at }) => view === "conversation" && at === null) && run.hasMessages;
  return (
    <>
      {changedSources.length > 0 && (
        <p className="notice">
          Changed since it last ran: <code>{changedSources.join(", ")}</code>. Finished tasks are reused
          unless their <code>version</code> changed.
        </p>
      )}
      {run.cache.warnings.map((changes) => (
        <p key={changes} className="notice">
          Cached results were made with other versions: <code>{changes}</code>. If that matters, raise the
          task’s <code>version</code>.
        </p>
      ))}
      <ChangesNotice run={run} />
      <JobsLeftNotice run={run} />
      {cause && <p className="notice">{cause}</p>}
      {pause?.reason === "question" && !inPlace && (
        <Question key={pause.since} run={run} count={pause.questions} />
      )}
      {pause?.limit && <LimitNotice key={pause.since} run={run} />}
      {pause?.error && (
        <FailedStep key={pause.since} run={run}>
          <ErrorView error={pause.error} />
        </FailedStep>
      )}
    </>
  );
}

function FailedStep({ run, children }: { run: RunOverview; children: ReactNode }): ReactNode {
  const { exported } = useWorkspace();
  const { busy, error, perform } = useHostCommand();
  const send = (type: "retry" | "continue") => () => perform(() => control(run, { type }));
  return (
    <section className="notice" aria-label="Failed step">
      {children}
      {!exported && (
        <div className="notice-actions">
          <button className="button primary" disabled={busy} onClick={send("retry")}>
            Try the step again
          </button>
          <button className="button" disabled={busy} onClick={send("continue")}>
            Let it fail
          </button>
        </div>
      )}
      <Problem>{error}</Problem>
    </section>
  );
}
