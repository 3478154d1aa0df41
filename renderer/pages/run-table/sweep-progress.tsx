import type { ReactNode } from "react";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { setParam } from "../../model/view-store.ts";

const POLL_MS = 500;

/** A line for each sweep that is going on, or that stopped for a reason. */
export function SweepProgress(): ReactNode {
  const { data: sweeps = [] } = useQuery("sweeps", [], { everyMs: POLL_MS });
  const { error, perform } = useHostCommand();
  return sweeps
    .filter(({ running, waiting, problem }) => running + waiting > 0 || problem !== null)
    .map(({ tag, total, running, ended, waiting, problem }) => (
      <div key={tag} className="sweep-progress" role="group" aria-label={tag}>
        <StateLabel state={running > 0 ? "running" : "failed"}>
          <button className="link" title="Show only its runs" onClick={() => setParam("filter", tag)}>
            {tag}
          </button>
        </StateLabel>
        <progress aria-label="Runs ended" max={total} value={ended} />
        <span>
          {formatCount(ended)} of {formatCount(total, "run")} ended · {running} running ·{" "}
          {formatCount(waiting)} waiting
        </span>
        {waiting > 0 && (
          <button
            className="button"
            title="Those in progress go on"
            onClick={() => perform(() => host.stopSweep(tag))}
          >
            Start no more
          </button>
        )}
        <Problem>{problem ?? error}</Problem>
      </div>
    ));
}
