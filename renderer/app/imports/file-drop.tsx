import "./file-drop.css";
import { FileUp, X } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { Problem } from "../../kit/problem.tsx";
import { useImports, importFiles } from "./import-files.ts";

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;

/** The button that picks files to import, and the whole window as a place to drop them. */
export function FileDrop(): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  const [dragging, setDragging] = useState(false);
  const { busy, notes, problems } = useImports();
  const pick = (): void => picker.current?.click();
  useWindowCommands([{ group: "Window", title: "Import a pack, a trace or a campaign summary…", run: pick }]);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: "dragover" | "dragleave" | "drop", react: (event: DragEvent) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!hasFiles(event)) return;
        // Or the browser would leave the page to show the file.
        event.preventDefault();
        react(event);
      };
      window.addEventListener(type, listener, { signal: listening.signal });
    };
    on("dragover", () => setDragging(true));
    on("dragleave", (event) => setDragging(event.relatedTarget !== null));
    on("drop", (event) => {
      setDragging(false);
      void importFiles([...(event.dataTransfer?.files ?? [])]);
    });
    return () => listening.abort();
  }, []);

  return (
    <>
      <button
        onClick={pick}
        title="Import a pack of runs, a trace or a campaign summary. You can also drop it on the window."
      >
        <FileUp /> Import
      </button>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void importFiles([...(target.files ?? [])]);
          target.value = "";
        }}
      />
      {dragging && (
        <div className="drop-target">
          <p>
            Drop to import a pack of runs, a trace (OTLP, Jaeger, Tempo or Python&apos;s span JSON), or a
            campaign_summary.json
          </p>
        </div>
      )}
      {(busy !== null || notes.length + problems.length > 0) && (
        <section className="import-report" aria-label="Import">
          <div>
            <div role="status">
              {busy !== null && <p>Importing {busy}…</p>}
              {notes.map((note, index) => (
                <p key={index}>{note}</p>
              ))}
            </div>
            {problems.map((problem, index) => (
              <Problem key={index}>{problem}</Problem>
            ))}
          </div>
          <button
            className="icon-button"
            aria-label="Dismiss"
            onClick={() => useImports.setState({ notes: [], problems: [] })}
          >
            <X />
          </button>
        </section>
      )}
    </>
  );
}
