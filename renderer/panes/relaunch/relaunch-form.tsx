// Resuming and forking a run: the dialogs, the form that they share, and the notice of changes that a resume has
// found.
import "./relaunch.css";
import { useEffect, useState, type FormEvent, type ReactNode } from "react";
import type {
  Json,
  Launching,
  RunOverview,
  SettingField,
  TypedSettings,
} from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { LaunchOptions } from "../../widgets/settings/launch-options.tsx";
import { loadCampaign, wasLoaded } from "../../widgets/settings/load-campaign.ts";
import { SettingInput } from "../../widgets/settings/setting-input.tsx";
import { changedSettings } from "../../widgets/settings/start-request.ts";
import { LimitFields, typedLimits, type LimitEdits } from "../../widgets/settings/limit-fields.tsx";

interface Props {
  run: RunOverview;
  verb: "Resume" | "Fork";
  about: string;
  /** Changed settings to start from. */
  offered?: TypedSettings | undefined;
  onLaunch: (request: Launching & { settings: TypedSettings }) => Promise<void>;
  onClose: () => void;
  /** Goes above the settings. */
  children: ReactNode;
}

/** What a resume and a fork both ask: which settings change, and how to start. */
export function RelaunchForm({ run, verb, about, offered, onLaunch, onClose, children }: Props): ReactNode {
  const { trusted } = useWorkspace();
  // With its name, since one file may hold several graphs.
  const file = run.file && `${run.file}#${run.campaign}`;
  const agreed = [file, run.file].some((one) => wasLoaded(one ?? ""));
  const [wanted, setWanted] = useState(trusted || agreed || offered !== undefined);
  const [fields, setFields] = useState<SettingField[] | null>(null);
  const [edits, setEdits] = useState<TypedSettings>(offered ?? {});
  const [options, setOptions] = useState<Launching>({ detach: false });
  const [limits, setLimits] = useState<LimitEdits>({});
  const { error: loadError, perform: load } = useHostCommand();
  const { busy, error, perform } = useHostCommand();
  const { id } = run;
  useEffect(() => {
    if (wanted && file !== null) load(() => settingsOf(id, file).then(setFields));
  }, [wanted, id, file, load]);

  const settings = changedSettings(fields ?? [], edits);
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    if (!busy) perform(() => onLaunch({ ...options, settings, limits: typedLimits(limits) }).then(onClose));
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
          <h3>Settings</h3>
          {!wanted && (
            <button
              type="button"
              className="button"
              title={`Runs the top level of ${file}`}
              onClick={() => setWanted(true)}
            >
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
          <button className="button primary" disabled={busy || (offered !== undefined && !fields)}>
            {busy ? "Starting…" : `${verb} run`}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** The campaign's settings as they are now, with the run's own values in place of the defaults. */
async function settingsOf(run: string, file: string): Promise<SettingField[]> {
  const [{ settings }, text] = await Promise.all([
    loadCampaign(file, run),
    host.valueText(run, { of: "run", part: "settings" }, []),
  ]);
  const had = JSON.parse(text) as Record<string, Json>;
  return settings.map((field) => (field.key in had ? { ...field, default: had[field.key] } : field));
}
