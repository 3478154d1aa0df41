import { useState, type ReactNode } from "react";
import type { RunOverview } from "../../engine/host/protocol.ts";
import { host } from "../host/connection.ts";
import { noteLaunch } from "../stepping/command-span.ts";
import { changeView } from "../view/store.ts";
import { RelaunchForm } from "./relaunch-form.tsx";

export function ResumeDialog({ run, onClose }: { run: RunOverview; onClose: () => void }): ReactNode {
  const [retryFailed, setRetryFailed] = useState(false);
  return (
    <RelaunchForm
      {...{ run, onClose }}
      verb="Resume"
      about="It goes on under the same id, with the code as it is now. Finished tasks are not run again."
      onLaunch={async (request) => {
        await host.resume(run.id, { ...request, retryFailed });
        changeView({ at: null });
        await noteLaunch(run.id, "resume");
      }}
    >
      <label className="check">
        <input
          type="checkbox"
          checked={retryFailed}
          onChange={(event) => setRetryFailed(event.target.checked)}
        />
        Also retry the failed tasks that the campaign lived through
      </label>
    </RelaunchForm>
  );
}
