// The debugger: the bar that steps and pauses runs, their breakpoints, and the scrubber that looks back over them.
// Commands always go to the run as it is now, whatever moment is shown.
import "./stepping.css";
import { EqualNot, Pause, Play, RedoDot, Repeat2, Square, type LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { RunCommand, RunOverview } from "../../../engine/host/protocol.ts";
import { formatKeys } from "../../kit/keys.ts";
import { useWindowCommands, type WindowCommand } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Problem } from "../../kit/problem.tsx";
import type { Column } from "../../model/column.ts";
import { changeView, useView } from "../../model/view-store.ts";
import { Breakpoints } from "./breakpoints.tsx";
import { commandSpan, control } from "../../model/command-span.ts";
import { isAttached, movesOn, nextToStep } from "../../model/position.ts";
import { Scrubber } from "./scrubber.tsx";
import { searchStatus, type Search } from "./search-status.ts";

/** Moves the open runs on, and looks back over them. */
export function StepBar({ columns }: { columns: Column[] }): ReactNode {
  const { exported } = useWorkspace();
  const { error, perform } = useHostCommand();
  // A trace from elsewhere has no steps, and its journal is not in the order of time.
  if (columns.every(({ present }) => present.imported)) return null;
  return (
    <>
      <Problem>{error}</Problem>
      <footer className="step-bar">
        {!exported && <Controls {...{ columns, perform }} />}
        <Scrubber columns={columns} />
      </footer>
    </>
  );
}

interface Props {
  columns: Column[];
  perform: (action: () => Promise<unknown>) => void;
}

function Controls({ columns, perform }: Props): ReactNode {
  const [chosen, setChosen] = useState("");
  const [search, setSearch] = useState<Search>("stopped");
  const attached = columns.filter(({ present }) => isAttached(present));
  const alone = attached.find(({ present }) => present.id === chosen);
  const runs = (alone ? [alone] : attached).map(({ present }) => present);
  const searching = search === "going";

  const act = (action: () => Promise<unknown>): void => {
    // Chosen outright, or the details would flip between tabs at every step.
    const { tab } = useView.getState();
    changeView({ at: null, tab: tab ?? (runs.some(({ step }) => step !== null) ? "state" : null) });
    setSearch("stopped");
    perform(action);
  };
  const order = (targets: RunOverview[], command: RunCommand): Pick<WindowCommand, "disabled" | "run"> => ({
    disabled: targets.length === 0,
    run: () => act(() => Promise.all(targets.map((run) => control(run, command)))),
  });
  const untilDifferent = async ([left, right]: RunOverview[]): Promise<void> => {
    if (!left || !right) return;
    setSearch("going");
    const origins = [left, right].map((run) => commandSpan(run, "runUntilDifferent"));
    const ending = host.runUntilDifferent([left.id, right.id], origins);
    setSearch(await ending.catch(() => "stopped" as const));
    await ending;
  };

  const resting = searching ? [] : runs;
  const held = resting.filter(({ pause, controls }) => (pause ? movesOn(pause) : controls.pausing));
  const moving = runs.filter(({ pause, controls }) => searching || (!pause && !controls.pausing));
  const buttons: (Omit<WindowCommand, "group"> & { icon: LucideIcon })[] = [
    { title: "Continue", keys: "F5", icon: Play, ...order(held, { type: "continue" }) },
    { title: "Pause", keys: "F6", icon: Pause, ...order(moving, { type: "pause" }) },
    { title: "Step", keys: "F10", icon: RedoDot, ...order(nextToStep(resting, "step"), { type: "step" }) },
    {
      title: "Step a cycle",
      keys: "F8",
      icon: Repeat2,
      ...order(nextToStep(resting, "cycle"), { type: "stepCycle" }),
    },
    {
      title: "Run until they differ",
      keys: "F7",
      icon: EqualNot,
      disabled: resting.length < 2,
      run: () => act(() => untilDifferent(runs)),
    },
    { title: "Cancel run", keys: "Shift+F5", icon: Square, ...order(runs, { type: "cancel" }) },
  ].filter(({ keys }) => keys !== "F7" || columns.length === 2);
  useWindowCommands(buttons.map((button) => ({ ...button, group: "Stepping" })));

  return (
    <div className="step-controls" role="group" aria-label="Stepping">
      {buttons.map(({ title, keys = "", icon: Icon, disabled, run }) => (
        // Not `disabled`, which would take the focus away at every step.
        <button
          key={title}
          className="icon-button"
          aria-label={title}
          aria-disabled={disabled}
          title={`${title} (${formatKeys(keys)})`}
          onClick={disabled ? undefined : run}
        >
          <Icon />
        </button>
      ))}
      {attached.length === 2 && (
        <select aria-label="Runs to step" value={chosen} onChange={(event) => setChosen(event.target.value)}>
          <option value="">Both, in lockstep</option>
          {attached.map(({ present, label }) => (
            <option key={present.id} value={present.id}>
              Only {label}
            </option>
          ))}
        </select>
      )}
      <Breakpoints columns={attached} />
      <span className="muted" role="status">
        {searchStatus(
          search,
          columns.map(({ present }) => present.status),
        )}
      </span>
    </div>
  );
}
