import { useState, type ReactNode } from "react";
import type { ResumeRequest, RunOverview } from "../../../engine/host/protocol.ts";
import { RelaunchForm } from "./relaunch-form.tsx";
import { resume } from "./resume.ts";

type OnChange = NonNullable<ResumeRequest["onChange"]>;

const CHOICES: Record<OnChange, string> = {
  stop: "Stop, and show the difference",
  keep: "Keep it, and name it",
  rerun: "Run it anew",
};

interface Props {
  run: RunOverview;
  /** The uid of a result to discard. */
  rerun?: string;
  onClose: () => void;
}

export function ResumeDialog({ run, rerun: offered = "", onClose }: Props): ReactNode {
  const [retryFailed, setRetryFailed] = useState(false);
  const [onChange, setOnChange] = useState<OnChange | "">("");
  const [uids, setUids] = useState(offered);
  const rerun = uids.split(/[\s,]+/).filter(Boolean);
  return (
    <RelaunchForm
      {...{ run, onClose }}
      verb="Resume"
      about="It goes on under the same id, with the code as it is now. Finished tasks are not run again, unless you discard them."
      onLaunch={(request) =>
        resume(run.id, { ...request, retryFailed, rerun, onChange: onChange || undefined })
      }
    >
      <label className="setting state-input">
        If work no longer fits
        <select value={onChange} onChange={(event) => setOnChange(event.target.value as OnChange | "")}>
          <option value="">As the campaign says, or else stop if it is proved wrong</option>
          {Object.entries(CHOICES).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <label className="setting state-input">
        Discard and run again
        <input
          value={uids}
          placeholder="Uids, such as task.000003"
          spellCheck={false}
          onChange={(event) => setUids(event.target.value)}
        />
      </label>
      <label className="check">
        <input
          type="checkbox"
          checked={retryFailed}
          onChange={(event) => setRetryFailed(event.target.checked)}
        />
        Also retry the failed tasks whose errors the campaign caught
      </label>
    </RelaunchForm>
  );
}
