// Resuming and forking a run: the dialogs, the form that they share, and the notice of changes that a resume has
// found.
import "./relaunch.css";
import { useState, type FormEvent, type ReactNode } from "react";
import type { Launching, RunOverview, TypedSettings } from "../../../engine/host/protocol.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { LaunchOptions } from "../../widgets/settings/launch-options.tsx";
import { allowedFiles } from "../../widgets/settings/allowed-files.ts";
import { SettingInput } from "../../widgets/settings/setting-input.tsx";
import { changedSettings } from "../../widgets/settings/start-request.ts";
import { LimitFields, typedLimits, type LimitEdits } from "../../widgets/settings/limit-fields.tsx";

interface Props {
  run: RunOverview;
  verb: "Resume" | "Fork";
  about: string;
  /** Where a fork parts from the run. By default that is its end. */
  at?: string | undefined;
  /** Changed settings to start from. */
  offered?: TypedSettings | undefined;
  onLaunch: (request: Launching & { settings: TypedSettings }) => Promise<void>;
  onClose: () => void;
  /** Goes above the settings. */
  children: ReactNode;
}

/** What a resume and a fork both ask: which settings change, and how to start. */
export function RelaunchForm(props: Props): ReactNode {
  const { run, verb, about, offered, onLaunch, onClose, children } = props;
  const { id } = run;
  const { trusted } = useWorkspace();
  // With its name, since one file may hold several graphs.
  const file = `${run.file}#${run.campaign}`;
  const allowed = allowedFiles.has(file) || allowedFiles.has(run.file ?? "");
  const [wanted, setWanted] = useState(trusted || allowed || offered !== undefined);
  const [edits, setEdits] = useState<TypedSettings>(offered ?? {});
  const [options, setOptions] = useState<Launching>({ detach: false });
  const [limits, setLimits] = useState<LimitEdits>({});
  const { busy, error, perform } = useHostCommand();
  // Only a conversation has other settings at another point.
  const at = (run.isGraph && props.at) || null;
  const { data, error: loadError } = useQuery("settingsOfRun", wanted ? [id, at] : null, { version: "" });
  const { fields, turn = 1 } = data?.at === at ? data : {};

  const settings = changedSettings(fields ?? [], edits);
  // Without the fields, the edits would be left out.
  const ready = !busy && (fields !== undefined || Object.keys(edits).length === 0);
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    if (ready) perform(() => onLaunch({ ...options, settings, limits: typedLimits(limits) }).then(onClose));
  };
  const allow = (): void => {
    allowedFiles.add(file);
    setWanted(true);
  };
  return (
    <Dialog label={`${verb} ${id}`} className="relaunch" onClose={onClose}>
      <form onSubmit={onSubmit}>
        <h2>
          {verb} {run.campaign} <span className="muted">{id}</span>
        </h2>
        <p className="muted">{about}</p>
        {run.runtimeNotice && <p className="warn">{run.runtimeNotice}</p>}
        <div className="scroll">
          {children}
          <h3>{turn > 1 ? `Settings of turn ${turn}` : "Settings"}</h3>
          {!wanted && (
            <button type="button" className="button" title={`Runs the top level of ${file}`} onClick={allow}>
              Load the campaign to change them
            </button>
          )}
          {wanted && !fields && !loadError && <StateLabel state="running">Loading…</StateLabel>}
          {fields?.length === 0 && <p className="muted">This campaign has none.</p>}
          <div className="relaunch-settings">
            {fields?.map((field) => (
              <SettingInput
                key={field.key}
                field={field}
                edit={edits[field.key]}
                changed={field.key in settings}
                onChange={(text) => setEdits({ ...edits, [field.key]: text })}
              />
            ))}
          </div>
          <details open={Object.keys(run.limits).length > 0}>
            <summary>Limits</summary>
            <div className="limit-grid">
              <LimitFields limits={run.limits} edits={limits} onChange={setLimits} />
            </div>
          </details>
        </div>
        <Problem>{error ?? loadError}</Problem>
        <footer>
          <LaunchOptions options={options} onChange={setOptions} />
          <button type="button" className="button" onClick={onClose}>
            Close
          </button>
          <button className="button primary" disabled={!ready}>
            {busy ? "Starting…" : `${verb} run`}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
