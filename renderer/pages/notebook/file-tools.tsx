import { FileClock, TextCursorInput, Trash2 } from "lucide-react";
import { useState, type FormEvent, type ReactNode } from "react";
import { host } from "../../connection/connection.ts";
import { queryClient } from "../../connection/query-client.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { formatCount } from "../../kit/format.ts";
import { FormFooter } from "../../kit/form-footer.tsx";
import { Problem } from "../../kit/problem.tsx";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { goTo, setParam } from "../../model/view-store.ts";
import { HistoryDialog } from "./history-dialog.tsx";
import { useActions, useNotebook } from "./model/cell-actions.ts";

const TOOLS = [
  { title: "Earlier versions", Icon: FileClock, Shown: HistoryDialog },
  { title: "Rename the notebook", Icon: TextCursorInput, Shown: RenameDialog },
  { title: "Delete the notebook", Icon: Trash2, Shown: DeleteDialog },
];

/** What can be done to the notebook's file as a whole. One that cannot be opened has no versions to compare with. */
export function FileTools(): ReactNode {
  const isOpen = useNotebook(({ status }) => status !== null);
  const [chosen, choose] = useState<(typeof TOOLS)[number] | null>(null);
  const tools = isOpen ? TOOLS : TOOLS.slice(1);
  useWindowCommands(tools.map((tool) => ({ group: "Notebook", title: tool.title, run: () => choose(tool) })));
  return (
    <>
      {tools.map((tool) => (
        <button
          key={tool.title}
          className="icon-button"
          aria-label={tool.title}
          title={tool.title}
          onClick={() => choose(tool)}
        >
          <tool.Icon />
        </button>
      ))}
      {chosen && <chosen.Shown onClose={() => choose(null)} />}
    </>
  );
}

function listFilesAgain(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ["files"] });
}

function RenameDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { client } = useActions();
  const { busy, error, perform } = useHostCommand();
  const onSubmit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const name = new FormData(event.currentTarget).get("name") as string;
    perform(async () => {
      const file = await host.renameNotebook(client.file, name);
      onClose();
      // An open notebook hears of its new name by itself.
      if (!client.store.getState().status) setParam("file", file);
      await listFilesAgain();
    });
  };
  const selectStem = ({ currentTarget: input }: FormEvent<HTMLInputElement>): void =>
    input.setSelectionRange(input.value.lastIndexOf("/") + 1, input.value.lastIndexOf("."));
  return (
    <Dialog label="Rename the notebook" className="notebook-name" onClose={onClose}>
      <form onSubmit={onSubmit}>
        <h2>Rename the notebook</h2>
        <input
          name="name"
          aria-label="Name"
          defaultValue={client.file}
          autoComplete="off"
          required
          onFocus={selectStem}
        />
        <p className="muted">
          The name is from the workspace, and may have another folder. The kernel goes on.
        </p>
        <FormFooter action="Rename" disabled={busy} error={error} onCancel={onClose} />
      </form>
    </Dialog>
  );
}

export async function deleteNotebook(file: string): Promise<void> {
  await host.deleteNotebook(file);
  goTo({ page: null, params: {} }, "replaceState");
  await listFilesAgain();
}

function DeleteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { file } = useActions().client;
  const status = useNotebook((state) => state.status);
  const { busy, error, perform } = useHostCommand();
  const runs = status?.runsInProgress ?? 0;
  return (
    <Dialog label="Delete the notebook" className="notebook-name" onClose={onClose}>
      <h2>Delete {file}?</h2>
      <p>
        {status && status.kernel !== "off" && "Its kernel ends. "}
        {runs > 0 && `${formatCount(runs, "run")} in progress will be interrupted, and can be resumed. `}
        Its runs are kept. To get the notebook back, make one of this name and choose Earlier versions.
      </p>
      <Problem>{error}</Problem>
      <footer>
        <button className="button" onClick={onClose}>
          Keep
        </button>
        <button className="button danger" disabled={busy} onClick={() => perform(() => deleteNotebook(file))}>
          Delete
        </button>
      </footer>
    </Dialog>
  );
}
