import { ChevronUp } from "lucide-react";
import { useId, type ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { breakableNodes } from "../graph/folding.ts";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { SideBySide } from "../../widgets/side-by-side.tsx";
import { useView } from "../../model/view-store.ts";
import { isAttached } from "../../model/position.ts";
import { useControls } from "../../model/use-controls.ts";

/** Every place where the live runs can be told to stop. */
export function Breakpoints({ columns }: { columns: Column[] }): ReactNode {
  const id = useId();
  const count = columns
    .map(({ present: { controls } }) => controls)
    .reduce(
      (sum, set) => sum + set.breakpoints.length + Number(set.pauseOnRejection) + Number(set.pauseOnFailure),
      0,
    );
  return (
    <>
      <button className="button" popoverTarget={id} disabled={columns.length === 0}>
        Breakpoints {count > 0 && <span className="count">{count}</span>} <ChevronUp />
      </button>
      {columns.length > 0 && (
        <div id={id} popover="auto" className="breakpoints">
          {columns.map((column) => (
            <RunBreakpoints key={column.side} column={column} />
          ))}
        </div>
      )}
    </>
  );
}

function RunBreakpoints({ column: { present, label, side } }: { column: Column }): ReactNode {
  const { controls, change, error } = useControls(present);
  const { data: view } = useQuery("graph", [present.id, null], {
    version: `${present.graphs.length} ${present.cycle}`,
  });
  const nodes = new Set([
    ...(view ? breakableNodes(view.drawing) : []),
    ...controls.breakpoints.map(({ node }) => node),
  ]);
  const option = (key: "pauseOnRejection" | "pauseOnFailure", text: string): ReactNode => (
    <label className="check">
      <input
        type="checkbox"
        checked={controls[key]}
        onChange={(event) => change({ [key]: event.target.checked })}
      />
      {text}
    </label>
  );
  return (
    <section data-side={side} aria-label={`Breakpoints of ${label}`}>
      <h3>{label}</h3>
      {option("pauseOnRejection", "Pause on a rejected proposal")}
      {option("pauseOnFailure", "Pause on a failed step")}
      {[...nodes].map((node) => (
        <BreakpointRow key={node} run={present} node={node} />
      ))}
      <Problem>{error}</Problem>
    </section>
  );
}

/** The breakpoint of the node that was clicked, in each run that can still stop at it. */
export function NodeBreakpoints({ columns }: { columns: Column[] }): ReactNode {
  const node = useView((view) => view.node);
  const { exported } = useWorkspace();
  if (node === null || exported || !columns.some(({ present }) => isAttached(present))) return null;
  return (
    <SideBySide name="Breakpoint" columns={columns}>
      {({ present }) => isAttached(present) && <NodeBreakpoint key={node} run={present} node={node} />}
    </SideBySide>
  );
}

function NodeBreakpoint({ run, node }: { run: RunOverview; node: string }): ReactNode {
  const { controls, setBreakpoint, error } = useControls(run);
  const set = controls.breakpoints.some((one) => one.node === node);
  useWindowCommands([
    {
      group: "Stepping",
      title: `Set or clear the breakpoint on ${node} in ${run.id}`,
      keys: "F9",
      run: () => setBreakpoint(node, set ? null : {}),
    },
  ]);
  return (
    <>
      <BreakpointRow {...{ run, node }} />
      <Problem>{error}</Problem>
    </>
  );
}

function BreakpointRow({ run, node }: { run: RunOverview; node: string }): ReactNode {
  const { controls, setBreakpoint } = useControls(run);
  const breakpoint = controls.breakpoints.find((one) => one.node === node);
  const condition = breakpoint?.condition ?? "";
  const commit = ({ currentTarget: { value } }: { currentTarget: HTMLInputElement }): void => {
    if (value.trim() !== condition) setBreakpoint(node, { condition: value.trim() });
  };
  return (
    <div className="breakpoint">
      <label className="check">
        <input
          type="checkbox"
          checked={breakpoint !== undefined}
          onChange={(event) => setBreakpoint(node, event.target.checked ? {} : null)}
        />
        <span className="clip">Break before {node}</span>
      </label>
      <input
        // Only an accepted condition replaces what is typed, so a refused one can be mended.
        key={run.controls.breakpoints.find((one) => one.node === node)?.condition}
        aria-label={`Condition on ${node}`}
        placeholder="always, or when: uncertainty < 0.5"
        spellCheck={false}
        defaultValue={condition}
        onBlur={commit}
        onKeyDown={(event) => event.key === "Enter" && commit(event)}
      />
    </div>
  );
}
