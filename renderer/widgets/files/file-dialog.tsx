import { X } from "lucide-react";
import { useEffect, type ReactNode } from "react";
import { Dialog } from "../../kit/dialog.tsx";
import { FaultBoundary } from "../../kit/problem.tsx";
import { showFile, useShownFile } from "../../model/shown-file.ts";
import { FileViewer } from "./file-viewer.tsx";

/** Apart from the pane that opened it, which a live run may replace meanwhile. */
export function FileDialog(): ReactNode {
  const { file } = useShownFile();
  useEffect(() => () => showFile(null), []);
  if (!file) return null;
  return (
    <Dialog label="File" className="file-dialog" onClose={() => showFile(null)}>
      <FaultBoundary>
        <FileViewer {...file} onOpen={(path) => showFile({ ...file, path })}>
          <button
            className="icon-button"
            aria-label="Close"
            title="Close (Escape)"
            data-autofocus
            onClick={() => showFile(null)}
          >
            <X />
          </button>
        </FileViewer>
      </FaultBoundary>
    </Dialog>
  );
}
