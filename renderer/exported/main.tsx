// The entry of an exported page, whose host is a worker in the page itself.
import "../kit/theme.css";
import "../kit/kit.css";
import "./exported.css";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import type { ArchiveHeader } from "../../engine/host/protocol.ts";
import { App } from "../app/app.tsx";
import { toleranceParams } from "../model/tolerance.ts";
import { connectWorker } from "../connection/connection.ts";
import { formatCount } from "../kit/format.ts";
import { Problem } from "../kit/problem.tsx";
import { goTo } from "../model/view-store.ts";
import { formatSize } from "../widgets/files/file-names.ts";

declare const flowscopeExport: { worker: Blob; runs: Blob };

const root = createRoot(document.getElementById("root") as HTMLElement);
const worker = new Worker(URL.createObjectURL(flowscopeExport.worker));
worker.onerror = ({ message }) => root.render(<Problem>{`This file cannot be opened: ${message}`}</Problem>);
worker.onmessage = ({ data: header }: MessageEvent<ArchiveHeader>) => {
  connectWorker(worker);
  if (location.hash === "")
    goTo({ runs: header.runs, params: toleranceParams(header.tolerance) }, "replaceState");
  root.render(<Exported header={header} />);
};
worker.postMessage(flowscopeExport.runs);

function Exported({ header: { exported, unfinished, files } }: { header: ArchiveHeader }): ReactNode {
  const leftOut = files.filter(({ size, kept }) => size > 0 && kept === 0);
  return (
    <div className="exported">
      <App />
      <footer>
        A read-only copy, exported on {new Date(exported).toLocaleString()}.
        {unfinished.map(
          (id) => ` Run ${id} was still in progress, and shows as if interrupted at that moment.`,
        )}
        {leftOut.length > 0 && (
          <details>
            <summary>Left out: {formatCount(leftOut.length, "file")}</summary>
            <pre tabIndex={0}>
              {leftOut
                .map(({ path, size }) => `${path.replace(".flowscope/runs/", "")}  ${formatSize(size)}\n`)
                .join("")}
            </pre>
          </details>
        )}
      </footer>
    </div>
  );
}
