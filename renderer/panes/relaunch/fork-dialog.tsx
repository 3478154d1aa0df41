import { useState, type ReactNode } from "react";
import type { RunOverview, TypedSettings } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useQuery } from "../../connection/use-query.ts";
import { StateInputs } from "../state/state-inputs.tsx";
import { stateChanges } from "../../model/typed-json.ts";
import { noteLaunch } from "../../model/command-span.ts";
import { momentName } from "../../model/position.ts";
import { changeView, openRuns } from "../../model/view-store.ts";
import { RelaunchForm } from "./relaunch-form.tsx";

interface Props {
  run: RunOverview;
  /** A step's number or a uid, which the user can change. */
  at: string;
  settings?: TypedSettings | undefined;
  onClose: () => void;
}

export function ForkDialog({ run, at: offered, settings, onClose }: Props): ReactNode {
  const [point, setPoint] = useState(offered);
  const [typed, setTyped] = useState<Record<string, string>>({});
  const at = point.trim();
  const isUid = /^[a-z]+\.\d+$/.test(at);
  const { data: work } = useQuery("workDetail", isUid ? [run.id, at] : null);
  // A moment that the run never came to would show the state at its end.
  const lastStep = run.pause?.step ?? run.step;
  const valid = isUid ? work !== null : /^\d+$/.test(at) && Number(at) <= (lastStep ?? -1);
  const { data: fields = [] } = useQuery("stateFields", valid ? [`${run.id}/${at}`] : null);
  return (
    <RelaunchForm
      {...{ run, onClose }}
      verb="Fork"
      at={valid ? at : undefined}
      offered={settings}
      about="A new run that shares this one’s past without running it again. This one does not change."
      onLaunch={async (request) => {
        if (!valid && Object.keys(typed).length > 0)
          throw new Error(`There is no ${momentName(at)} to edit.`);
        const state = stateChanges(fields, typed);
        const id = await host.fork(run.id, { ...request, at, state });
        openRuns([run.id, id]);
        changeView({ from: at });
        await noteLaunch(id, "fork", Object.keys(state));
      }}
    >
      <label className="setting state-input">
        Before step or uid
        <input required value={point} spellCheck={false} onChange={(event) => setPoint(event.target.value)} />
      </label>
      {!valid && at !== "" && (
        <p className="warn">
          This run has no {momentName(at)}. Give {lastStep !== null && `a step from 0 to ${lastStep}, or `}a
          uid such as task.000001.
        </p>
      )}
      {fields.length > 0 && <h3>State</h3>}
      {isUid && work?.step != null && Object.keys(typed).length > 0 && (
        <p className="warn" role="status">
          Nodes of step {work.step} that had ended before {at} keep what they made from the old state. Fork at
          step {work.step} to edit it before all of them.
        </p>
      )}
      <div role="group" aria-label="State">
        <StateInputs {...{ fields, typed }} onChange={setTyped} />
      </div>
    </RelaunchForm>
  );
}
