import "./saving.css";
import { Download } from "lucide-react";
import { Fragment, useState, type ReactNode } from "react";
import type { ExportFormat } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { useTolerance } from "../../model/tolerance.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { Problem } from "../../kit/problem.tsx";
import { saveFile } from "./save-file.ts";

const FILES: Record<ExportFormat, [ending: string, type: string]> = {
  html: [".html", "text/html"],
  csv: [".csv", "text/csv"],
  tasks: ["-tasks.csv", "text/csv"],
  metrics: ["-metrics.csv", "text/csv"],
  methods: ["-methods.md", "text/markdown"],
};

const OF_ONE_RUN: [ExportFormat, label: string, about: string][] = [
  ["tasks", "Tasks", "CSV with a line for each task, and its arguments and results in columns."],
  ["metrics", "Metrics", "CSV with every point of every curve."],
  [
    "methods",
    "Methods",
    "Markdown for a paper: code, versions, settings, models, core-hours, resumes and edits.",
  ],
];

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
  const save = (format: ExportFormat): void =>
    perform(async () => {
      const text = await host.exportRuns(runs, format, tolerance);
      const [ending, type] = FILES[format];
      saveFile(`flowscope-${runs.join("-vs-")}${ending}`, type, text);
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
        {runs.length === 1 &&
          OF_ONE_RUN.map(([format, label, about]) => (
            <Fragment key={format}>
              <button className="button" disabled={busy} onClick={() => save(format)}>
                {label}
              </button>
              <p>{about}</p>
            </Fragment>
          ))}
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
