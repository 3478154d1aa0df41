// The sidebar's form that starts a run, two runs or a sweep. Reading a campaign's settings runs its file's top
// level, so outside Flowscope's own examples no file is loaded until the user has asked for it.
import "./launcher.css";
import { RotateCw } from "lucide-react";
import { useState, type FormEvent, type ReactNode } from "react";
import { useQuery } from "../../connection/use-query.ts";
import { usePreferences, useWorkspace } from "../../connection/workspace.ts";
import { Empty } from "../../kit/empty.tsx";
import { CampaignForm } from "./campaign-form.tsx";

/** No file has an empty name. */
const OTHER = "";
/** Where a first launch opens: on the workspace's own campaign, or among the examples on the demo. */
const FIRST_CHOICES = ["campaign.ts", "campaign.py", "ai-hpc-coupling/campaign.ts"];

export function Launcher(): ReactNode {
  const { trusted } = useWorkspace();
  const preferences = usePreferences();
  const [reloads, setReloads] = useState(0);
  const [chosen, setChosen] = useState<string | null>(null);
  const [naming, setNaming] = useState(false);
  const { data: found } = useQuery("campaignFiles", [], { version: String(reloads) });
  if (!found) return null;

  const usual = [preferences.getItem("campaign") ?? "", ...FIRST_CHOICES].find((name) =>
    found.includes(name),
  );
  const file = chosen ?? usual ?? found[0];
  const files = file === undefined || found.includes(file) ? found : [...found, file];
  const choose = (name: string): void => {
    setNaming(name === OTHER);
    if (name === OTHER) return;
    setChosen(name);
    preferences.setItem("campaign", name);
  };
  const onNamed = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    choose((new FormData(event.currentTarget).get("file") as string).trim());
  };
  const reload = (): void => {
    setChosen(file ?? null);
    setReloads(reloads + 1);
  };

  return (
    <section className="launcher fill" aria-label="Start a campaign">
      <div className="launcher-row">
        <select
          aria-label="Campaign"
          value={naming ? OTHER : file}
          onChange={(event) => choose(event.target.value)}
        >
          {files.map((name) => (
            <option key={name} value={name}>
              {name.replace(/\/campaign\.ts$/, "").replace(/^(.*langgraph\.json)#(.*)/, "$2 ($1)")}
            </option>
          ))}
          <option value={OTHER}>Other file…</option>
        </select>
        <button
          className="icon-button"
          aria-label="Read the files again"
          title="Read the files again"
          onClick={reload}
        >
          <RotateCw />
        </button>
      </div>
      {naming || file === undefined ? (
        <>
          <form className="launcher-row" onSubmit={onNamed}>
            <input
              name="file"
              aria-label="File, from the workspace"
              placeholder="folder/search.ts"
              required
            />
            <button className="button">Load</button>
          </form>
          {found.length === 0 && (
            <Empty title="No campaign was found">
              Add a <code>campaign.py</code> or <code>campaign.ts</code>, or name a graph’s file above.
            </Empty>
          )}
        </>
      ) : (
        <CampaignForm
          key={file}
          file={file}
          version={trusted || chosen !== null ? reloads : null}
          onLoad={() => choose(file)}
        />
      )}
    </section>
  );
}
