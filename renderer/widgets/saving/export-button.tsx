import "./saving.css";
import { Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { useTolerance } from "../../model/tolerance.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { Problem } from "../../kit/problem.tsx";
import { saveFile } from "./save-file.ts";

/** For one run, or for the comparison of two. */
export function ExportButton({ runs }: { runs: string[] }): ReactNode {
  const { exported } = useWorkspace();
  const [open, setOpen] = useState(false);
  const title = runs.length > 1 ? "Export the comparison" : `Export run ${runs.join()}`;
  useWindowCommands(exported ? [] : [{ group: "Open runs", title, run: () => setOpen(true) }]);
  if (exported) return null;
  return (
    <>
      <button className="icon-button" aria-label={title} title={title} onClick={() => setOpen(true)}>
        <Download />
      </button>
      {open && <ExportDialog {...{ runs, title }} onClose={() => setOpen(false)} />}
    </>
  );
}

function ExportDialog({
  runs,
  title,
  onClose,
}: {
  runs: string[];
  title: string;
  onClose: () => void;
}): ReactNode {
  const tolerance = useTolerance();
  const { busy, error, perform } = useHostCommand();
  const save = (format: "html" | "csv"): void =>
    perform(async () => {
      const text = await host.exportRuns(runs, format, tolerance);
      saveFile(`flowscope-${runs.join("-vs-")}.${format}`, `text/${format}`, text);
      onClose();
    });
  return (
    <Dialog label={title} className="export-dialog" onClose={onClose}>
      <h2>{title}</h2>
      <div aria-busy={busy}>
        <button className="button primary" disabled={busy} onClick={() => save("html")}>
          HTML
        </button>
        <p>
          This inspector in one file, read-only, with no need for a server or a network. It holds the values,
          prompts, output and source code.
        </p>
        <button className="button" disabled={busy} onClick={() => save("csv")}>
          CSV
        </button>
        <p>A line for each {runs.length > 1 ? "difference" : "piece of work"}, for a spreadsheet.</p>
      </div>
      <Problem>{error}</Problem>
      <footer>
        <button className="button" onClick={onClose}>
          Close
        </button>
      </footer>
    </Dialog>
  );
}
