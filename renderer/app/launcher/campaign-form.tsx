import { Columns2, Play } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import type { CampaignInfo, Launching } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { SweepButton } from "./sweep-button.tsx";
import { TourButton } from "../file-list/file-list.tsx";
import { openRuns } from "../../model/view-store.ts";
import { LaunchOptions } from "../../widgets/settings/launch-options.tsx";
import { loadCampaign } from "../../widgets/settings/load-campaign.ts";
import { SettingInput } from "../../widgets/settings/setting-input.tsx";
import { bothVersions, changedSettings, type Edits } from "../../widgets/settings/start-request.ts";

interface Props {
  file: string;
  /** The file is loaded again when this changes. Null until the user has agreed to run its code. */
  version: number | null;
  onLoad: () => void;
}

export function CampaignForm({ file, version, onLoad }: Props): ReactNode {
  const [campaign, setCampaign] = useState<CampaignInfo | null>(null);
  const [edits, setEdits] = useState<Edits>({});
  const [options, setOptions] = useState<Launching>({ detach: false });
  const { busy, error, perform } = useHostCommand();
  useEffect(() => {
    if (version !== null) perform(() => loadCampaign(file).then(setCampaign));
  }, [file, version, perform]);

  const settings = changedSettings(campaign?.settings ?? [], edits);
  const both = bothVersions(campaign?.settings ?? [], settings);
  const start = (runs: Edits[], paused = options.paused): void =>
    perform(async () =>
      openRuns(await host.start({ file: campaign?.file ?? file, runs, ...options, paused })),
    );
  const offer = { group: "Campaign", disabled: !campaign || busy };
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
    if (error) return <Problem>{error}</Problem>;
    return (
      <p className="launcher-note">
        <StateLabel state="running">Loading…</StateLabel>
      </p>
    );
  }

  return (
    <div className="fill" aria-busy={busy}>
      <div className="launcher-row">
        {both && (
          <button className="button primary" disabled={busy} onClick={() => start(both)}>
            <Columns2 /> Run both
          </button>
        )}
        <button
          className={both ? "button" : "button primary"}
          disabled={busy}
          onClick={() => start([settings])}
        >
          <Play /> Run
        </button>
        <TourButton />
      </div>
      <div className="launcher-row">
        <LaunchOptions options={options} onChange={setOptions} />
      </div>
      <Problem>{error}</Problem>
      <header className="heading">
        <h2>Settings</h2>
        {busy && <StateLabel state="running">Working…</StateLabel>}
        {Object.keys(settings).length > 0 && (
          <button className="link" onClick={() => setEdits({})}>
            Reset
          </button>
        )}
        <SweepButton {...{ campaign, settings }} detach={options.detach} />
      </header>
      <div className="settings scroll">
        {campaign.settings.length === 0 && <p className="muted">This campaign has none.</p>}
        {campaign.settings.map((field) => (
          <SettingInput
            key={field.key}
            field={field}
            edit={edits[field.key]}
            changed={field.key in settings}
            onChange={(text) => setEdits({ ...edits, [field.key]: text })}
          />
        ))}
      </div>
    </div>
  );
}
