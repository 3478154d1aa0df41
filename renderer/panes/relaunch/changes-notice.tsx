import "./relaunch.css";
import { useState, type ReactNode } from "react";
import type { ResumeRequest, RunOverview } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { isAttached } from "../../model/position.ts";
import { ForkDialog } from "./fork-dialog.tsx";
import { resume } from "./resume.ts";

const MAX_LISTED = 5;

/** Where the latest resume could not end as a fresh run would have, and what can be done about it. */
export function ChangesNotice({ run }: { run: RunOverview }): ReactNode {
  const { exported } = useWorkspace();
  const { busy, error, perform } = useHostCommand();
  const [forking, setForking] = useState(false);
  const { changes, changeCount, shortened, otherRuntimes } = run;
  const settings = changes.find(({ cause }) => cause === "settings");
  const shorter = changes.find(({ cause }) => cause === "shorter");
  const work = changes.filter((change) => change !== settings && change !== shorter);
  const stop = work.find(({ verdict }) => verdict === "stopped");
  const listed = stop ? [stop] : work.slice(0, MAX_LISTED);
  const more = changeCount - changes.length + work.length - listed.length;
  const resumeButton = (label: string, request: Partial<ResumeRequest>): ReactNode =>
    !exported &&
    !isAttached(run) && (
      <button className="button" disabled={busy} onClick={() => perform(() => resume(run.id, request))}>
        {label}
      </button>
    );
  return (
    <>
      {otherRuntimes.length > 0 && (
        <p className="notice">
          Part of this run was recorded on Node {otherRuntimes.join(" and ")}, whose arithmetic can differ in
          the last digit. That is the likely cause of any recorded work that was not asked for again.
        </p>
      )}
      {listed.length > 0 && (
        <section className="notice" aria-label="Changes">
          <strong>{stop ? "The resume stopped at a change" : "Kept, though it no longer fits"}</strong>
          <ul className="change-list">
            {listed.map(({ uid, cause, text }) => (
              <li key={`${uid} ${cause}`}>{text}</li>
            ))}
            {more > 0 && <li>And {formatCount(more, "other change")}.</li>}
          </ul>
          <div className="notice-actions">
            {resumeButton("Run what has changed anew", { onChange: "rerun" })}
            {stop && resumeButton("Keep the record as it is", { onChange: "keep" })}
          </div>
        </section>
      )}
      {settings && (
        <section className="notice" aria-label="New settings">
          {settings.text}{" "}
          {!exported && (
            <button className="link" onClick={() => setForking(true)}>
              Fork with the new settings…
            </button>
          )}
        </section>
      )}
      {shorter && (
        <section className="notice" aria-label="Shorter run">
          <strong>Replace the result with a shorter run’s?</strong> {shorter.text} Until you do, the run has
          the result and the settings that it had.
          <div className="notice-actions">
            {resumeButton("Replace the result", { settings: shorter.settings ?? {}, keepLonger: false })}
          </div>
        </section>
      )}
      {shortened && <p className="notice">This result replaced a longer run’s, which is shown below it.</p>}
      <Problem>{error}</Problem>
      {forking && settings && (
        <ForkDialog
          run={run}
          at={settings.forkAt ?? "0"}
          settings={settings.settings}
          onClose={() => setForking(false)}
        />
      )}
    </>
  );
}
