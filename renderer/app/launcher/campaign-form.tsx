import { Columns2, Play } from "lucide-react";
import { useEffect, useId, useState, type FormEvent, type ReactNode } from "react";
import type { CampaignInfo, Launching } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { SweepButton } from "./sweep-button.tsx";
import { TourButton } from "../file-list/file-list.tsx";
import { openRuns } from "../../model/view-store.ts";
import { LaunchOptions } from "../../widgets/settings/launch-options.tsx";
import { allowedFiles } from "../../widgets/settings/allowed-files.ts";
import { SettingInput } from "../../widgets/settings/setting-input.tsx";
import {
  bothVersions,
  changedSettings,
  formFields,
  shownDefaults,
  type Edits,
} from "../../widgets/settings/start-request.ts";

/** How often the host is asked whether the campaign's files have changed. */
const LOOK_MS = 1000;

interface Props {
  file: string;
  /** The file is loaded again when this changes, or the file does. Null until the user has agreed to run its code. */
  version: number | null;
  onLoad: () => void;
}

export function CampaignForm({ file, version, onLoad }: Props): ReactNode {
  const [campaign, setCampaign] = useState<CampaignInfo | null>(null);
  const [edits, setEdits] = useState<Edits>({});
  const [options, setOptions] = useState<Launching>({ detach: false });
  const [load, setLoad] = useState<{ of: string; problem: string | null } | null>(null);
  const { busy: starting, error, perform } = useHostCommand();
  const formId = useId();
  const { data: changes } = useQuery("campaignVersion", version === null ? null : [file], {
    everyMs: LOOK_MS,
  });
  const wanted = version === null || changes === undefined ? null : `${version} ${changes}`;
  useEffect(() => {
    if (wanted === null) return undefined;
    // A slow load must not replace a later one.
    let latest = true;
    allowedFiles.add(file);
    host.loadCampaign(file).then(
      (info) => {
        if (!latest) return;
        setCampaign(info);
        setLoad({ of: wanted, problem: null });
      },
      ({ message }: Error) => latest && setLoad({ of: wanted, problem: message }),
    );
    return () => {
      latest = false;
    };
  }, [file, wanted]);

  const loading = load?.of !== wanted;
  const fields = formFields(campaign?.settings ?? []);
  const settings = changedSettings(fields, edits);
  const both = bothVersions(fields, settings);
  const request = { file, shown: shownDefaults(fields) };
  const start = (runs: Edits[], paused = options.paused): void => {
    if (!starting) perform(async () => openRuns(await host.start({ ...request, runs, ...options, paused })));
  };
  const onSubmit = (event: FormEvent): void => {
    event.preventDefault();
    start(both ?? [settings]);
  };
  const offer = { group: "Campaign", disabled: !campaign || starting };
  useWindowCommands([
    { ...offer, title: `Run ${file}`, run: () => start([settings]) },
    { ...offer, title: `Run ${file}, paused`, run: () => start([settings], true) },
    ...(both ? [{ ...offer, title: `Run both versions of ${file}`, run: () => start(both) }] : []),
  ]);

  if (version === null) {
    return (
      <div className="launcher-note">
        <button className="button primary" onClick={onLoad}>
          Load campaign
        </button>
        <p className="muted">Loading runs the top level of {file}, to read its settings.</p>
      </div>
    );
  }
  if (!campaign) {
    if (load?.problem) return <Problem>{load.problem}</Problem>;
    return (
      <p className="launcher-note">
        <StateLabel state="running">Loading…</StateLabel>
      </p>
    );
  }

  return (
    <div className="fill" aria-busy={starting || loading}>
      <div className="launcher-row">
        {/* Not `disabled`, which would take the focus away. */}
        <button className="button primary" form={formId} aria-disabled={starting}>
          {both ? <Columns2 /> : <Play />} {both ? "Run both" : "Run"}
        </button>
        {both && (
          <button className="button" aria-disabled={starting} onClick={() => start([settings])}>
            <Play /> Run
          </button>
        )}
        <TourButton />
      </div>
      <div className="launcher-row">
        <LaunchOptions options={options} onChange={setOptions} />
      </div>
      <Problem>{load?.problem ?? error}</Problem>
      <header className="heading">
        <h2>Settings</h2>
        {(starting || loading) && <StateLabel state="running">Working…</StateLabel>}
        {Object.keys(settings).length > 0 && (
          <button className="link" onClick={() => setEdits({})}>
            Reset
          </button>
        )}
        <SweepButton
          name={campaign.name}
          {...{ fields, settings }}
          request={{ ...request, detach: options.detach }}
        />
      </header>
      <form id={formId} className="settings scroll" onSubmit={onSubmit}>
        {campaign.settings.length === 0 && <p className="muted">This campaign has none.</p>}
        {fields.map((field) => (
          <SettingInput
            key={field.key}
            field={field}
            edit={edits[field.key]}
            changed={field.key in settings}
            onChange={(text) => setEdits({ ...edits, [field.key]: text })}
          />
        ))}
      </form>
    </div>
  );
}
