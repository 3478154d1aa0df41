import type { ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Problem } from "../../kit/problem.tsx";
import { StateLabel } from "../../kit/state-label.tsx";
import { noteLaunch } from "../../model/command-span.ts";
import { resume } from "../../panes/relaunch/resume.ts";
import { MessageBox, turnInput } from "./message-box.tsx";

const UNFINISHED = /^(failed|cancelled|interrupted)$/;

interface Props {
  run: RunOverview;
  isPresent: boolean;
  onSent: () => void;
}

export function NextTurn({ run, isPresent, onSent }: Props): ReactNode {
  if (!run.isGraph)
    return <p className="message-box muted">A campaign’s own code gives this graph its messages.</p>;
  const send = async (text: string): Promise<void> => {
    await host.send(run.id, { input: turnInput(text), detach: false });
    onSent();
    await noteLaunch(run.id, "send", ["messages"]);
  };
  return <MessageBox label="Message" verb="Send" blocked={whyBlocked(run, isPresent)} onSend={send} />;
}

/** How the latest turn stands, unless it is done. */
export function TurnEnding({ run }: { run: RunOverview }): ReactNode {
  const { exported } = useWorkspace();
  const { busy, error, perform } = useHostCommand();
  const { status } = run;
  if (status === "done" || run.pause?.reason === "question") return null;
  return (
    <div className="turn-ending">
      <StateLabel state={status} />
      {run.error && <span className="bad">{run.error.message.slice(0, 500)}</span>}
      {!exported && run.isGraph && UNFINISHED.test(status) && (
        <button className="button" disabled={busy} onClick={() => perform(() => resume(run.id, {}))}>
          Finish this turn
        </button>
      )}
      <Problem>{error}</Problem>
    </div>
  );
}

function whyBlocked({ status, pause }: RunOverview, isPresent: boolean): string | null {
  if (!isPresent) return "An earlier step is shown. Edit a message to fork there.";
  if (pause?.reason === "question") return "Answer the question first.";
  if (UNFINISHED.test(status)) return "Finish this turn first, or edit its message.";
  return status === "done" ? null : "This turn has not ended yet.";
}
