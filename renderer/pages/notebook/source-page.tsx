import { typescriptLanguage } from "@codemirror/lang-javascript";
import { pythonLanguage } from "@codemirror/lang-python";
import { highlightActiveLine, lineNumbers, type EditorView } from "@codemirror/view";
import { Save } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { create } from "zustand";
import type { SourceText } from "../../../engine/host/protocol.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Problem } from "../../kit/problem.tsx";
import { useParam } from "../../model/view-store.ts";
import { Editor, goToLine } from "./editor/editor.tsx";
import { languageTools } from "./editor/language-tools.ts";
import { FileName } from "./file-name.tsx";

const POLL_MS = 1500;

/** Unsaved text by file, with the version that it was typed over. It lasts while the user looks at something else. */
const useDrafts = create<Record<string, SourceText | undefined>>(() => ({}));

addEventListener("beforeunload", (event) => {
  if (Object.values(useDrafts.getState()).some(Boolean)) event.preventDefault();
});

export function SourcePage(): ReactNode {
  const file = useParam("file")[0] ?? "";
  return <Source key={file} file={file} />;
}

/** It is saved only when asked, since a run may be started from the file at any moment. */
function Source({ file }: { file: string }): ReactNode {
  const [line] = useParam("line");
  const [disk, setDisk] = useState<SourceText | null>(null);
  const [unreadable, setUnreadable] = useState<string | null>(null);
  const draft = useDrafts((drafts) => drafts[file]);
  const { busy, error, perform } = useHostCommand();
  const view = useRef<EditorView>(null);
  const opened = disk !== null;

  useEffect(() => {
    if (busy) return;
    let wanted = true;
    const look = (): void =>
      void host.readSource(file).then(
        (found) => wanted && (setDisk(found), setUnreadable(null)),
        (failure: Error) => wanted && setUnreadable(failure.message),
      );
    look();
    const timer = setInterval(look, POLL_MS);
    return () => {
      wanted = false;
      clearInterval(timer);
    };
  }, [file, busy]);

  useEffect(() => {
    if (view.current && Number(line) > 0) goToLine(view.current, Math.floor(Number(line)));
    view.current?.focus();
  }, [opened, line]);

  const setDraft = (next: SourceText | undefined): void => useDrafts.setState({ [file]: next });
  const save = (over: string | undefined): void =>
    perform(async () => {
      if (!draft || over === undefined) return;
      const { saved, ...now } = await host.saveSource(
        file,
        draft.text.replaceAll("\n", disk?.text.includes("\r\n") ? "\r\n" : "\n"),
        over,
      );
      setDisk(now);
      const typed = useDrafts.getState()[file];
      if (saved)
        setDraft(typed && typed.text !== draft.text ? { ...typed, version: now.version } : undefined);
    });
  useWindowCommands([
    {
      group: "Source",
      title: "Save the file",
      keys: "Mod+S",
      disabled: !draft || busy,
      run: () => save(draft?.version),
    },
  ]);

  const onDisk = disk?.text.replace(/\r\n?/g, "\n") ?? "";
  const code = /\.[cm]?[jt]sx?$/.test(file);
  return (
    <div className="source-page fill">
      <header className="file-bar">
        <FileName file={file} />
        <span className={draft ? "save-state warn" : "save-state muted"}>
          {draft ? "Not saved" : disk && !unreadable && "Saved"}
        </span>
        <button className="button primary" disabled={!draft || busy} onClick={() => save(draft?.version)}>
          <Save /> Save
        </button>
      </header>
      {file.includes(".flowscope/cells/") && (
        <p className="file-notice">
          This is the copy of a notebook's cell that its runs were made from. An edit here reaches their
          resumes and forks, and not the notebook.
        </p>
      )}
      {draft && disk && draft.version !== disk.version && !busy && (
        <div className="file-notice" role="alert">
          <p>{file} was changed on disk while you were editing it.</p>
          <button className="button" onClick={() => setDraft(undefined)}>
            Load the file
          </button>
          <button className="button" onClick={() => save(disk.version)}>
            Overwrite the file
          </button>
        </div>
      )}
      <Problem>{error ?? unreadable}</Problem>
      {disk && (
        <Editor
          text={draft?.text ?? onDisk}
          label={`Source of ${file}`}
          viewRef={view}
          onChange={(text) =>
            setDraft(text === onDisk && !busy ? undefined : { text, version: draft?.version ?? disk.version })
          }
          extensions={() => [
            lineNumbers(),
            highlightActiveLine(),
            code ? [typescriptLanguage, languageTools(file, null)] : [],
            file.endsWith(".py") ? pythonLanguage : [],
          ]}
        />
      )}
    </div>
  );
}
