import { useState, type FormEvent, type ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { JobsLeftNotice } from "../cluster/jobs.tsx";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Problem } from "../../kit/problem.tsx";
import { ChangesNotice } from "../relaunch/changes-notice.tsx";
import { parseTyped } from "../../model/typed-json.ts";
import { ErrorView } from "../../widgets/values/error-view.tsx";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { control } from "../../model/command-span.ts";
import { pauseCause } from "../../model/position.ts";
import { LimitNotice } from "./limits.tsx";

/** What a run needs its user to know, whichever view is open. */
export function Notices({ run }: { run: RunOverview }): ReactNode {
  const { pause, changedSources } = run;
  const cause = pause && pauseCause(pause);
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
      {pause?.reason === "question" && <Question key={pause.since} run={run} count={pause.questions} />}
      {pause?.limit && <LimitNotice key={pause.since} run={run} />}
      {pause?.error && (
        <FailedStep key={pause.since} run={run}>
          <ErrorView error={pause.error} />
        </FailedStep>
      )}
    </>
  );
}

function Question({ run, count }: { run: RunOverview; count: number }): ReactNode {
  const { exported } = useWorkspace();
  const [text, setText] = useState("");
  const { busy, error, perform } = useHostCommand();
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    perform(async () => control(run, { type: "answer", answer: parseTyped(text, "The answer", true) }));
  };
  return (
    <section className="notice" aria-label="Question">
      <strong>The graph asks{count > 1 && `, first of ${count} questions`}</strong>
      <ValueTree run={run.id} source={{ of: "run", part: "pause" }} path={[0]} />
      {!exported && (
        <form className="notice-actions" onSubmit={onSubmit}>
          <input
            aria-label="Answer"
            placeholder='Text, or JSON such as true or {"x": 2}'
            required
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
          <button className="button primary" disabled={busy}>
            Send answer
          </button>
        </form>
      )}
      <Problem>{error}</Problem>
    </section>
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
