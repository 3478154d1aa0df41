import "./file-list.css";
import { BookOpen, FileCode, NotebookText, Plus } from "lucide-react";
import { useEffect, useState, type FormEvent, type ReactNode } from "react";
import { create } from "zustand";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host, useConnection } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { Problem } from "../../kit/problem.tsx";
import { useView } from "../../model/view-store.ts";
import { openNotebook, openSource } from "../../model/open-file.ts";

const TOUR = "notebooks/tour.ts";
const SEARCH_EVERY_MS = 4000;
/** On a large or slow file system it searches less often. */
const REST_PER_SEARCH = 50;

const useFiles = create<{ notebooks: string[]; campaigns: string[] }>(() => ({
  notebooks: [],
  campaigns: [],
}));

async function findFiles(): Promise<void> {
  const [notebooks, campaigns] = await Promise.all([host.notebookFiles(), host.campaignFiles()]);
  useFiles.setState({ notebooks, campaigns: campaigns.filter((file) => !notebooks.includes(file)) });
}

/** The workspace's notebooks, and its campaigns' sources. */
export function FileList(): ReactNode {
  const { notebooks, campaigns } = useFiles();
  const connected = useConnection(({ state }) => state === "open");
  const current = useView(({ page, params }) => (page === null ? undefined : params.file));
  const [naming, setNaming] = useState(false);
  useEffect(() => {
    if (!connected) return;
    let wanted = true;
    const search = async (): Promise<void> => {
      while (wanted) {
        const began = performance.now();
        if (!document.hidden) await findFiles().catch(() => {});
        const rest = Math.max(SEARCH_EVERY_MS, (performance.now() - began) * REST_PER_SEARCH);
        await new Promise((resolve) => setTimeout(resolve, rest));
      }
    };
    void search();
    return () => void (wanted = false);
  }, [connected]);
  const entries = [
    ...notebooks.map((file) => ({ file, Icon: NotebookText, open: () => openNotebook(file) })),
    ...campaigns.map((file) => ({ file, Icon: FileCode, open: () => openSource(file) })),
  ];
  useWindowCommands([
    { group: "Files", title: "New notebook", run: () => setNaming(true) },
    ...entries.map(({ file, open }) => ({ group: "Files", title: `Open ${file}`, run: open })),
  ]);
  return (
    <section className="file-list fill" aria-label="Files">
      <header className="heading">
        <h2>Files</h2>
        <button className="link state" onClick={() => setNaming(true)}>
          <Plus /> New notebook
        </button>
      </header>
      <ul className="scroll">
        {entries.map(({ file, Icon, open }) => (
          <li key={file}>
            <button aria-label={file} title={file} aria-current={file === current} onClick={open}>
              <Icon className="muted" />
              <span className="clip">{file.slice(file.lastIndexOf("/") + 1)}</span>
              <span className="clip muted">{file.slice(0, Math.max(0, file.lastIndexOf("/")))}</span>
            </button>
          </li>
        ))}
      </ul>
      {naming && <NewNotebook onClose={() => setNaming(false)} />}
    </section>
  );
}

function NewNotebook({ onClose }: { onClose: () => void }): ReactNode {
  const { busy, error, perform } = useHostCommand();
  const onSubmit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const name = new FormData(event.currentTarget).get("name") as string;
    perform(async () => {
      const file = await host.createNotebook(name);
      onClose();
      openNotebook(file);
      await findFiles();
    });
  };
  return (
    <Dialog label="New notebook" className="new-notebook" onClose={onClose}>
      <form onSubmit={onSubmit}>
        <h2>New notebook</h2>
        <input name="name" aria-label="Name" placeholder="analysis.ipynb" autoComplete="off" required />
        <p className="muted">
          A name in .ipynb keeps the outputs. One in .ts is plain text, which diffs well.
        </p>
        <Problem>{error}</Problem>
        <footer>
          <button type="button" className="button" onClick={onClose}>
            Cancel
          </button>
          <button className="button primary" disabled={busy}>
            Create
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

export function TourButton(): ReactNode {
  if (!useFiles(({ notebooks }) => notebooks.includes(TOUR))) return null;
  return (
    <button
      className="button"
      title="A notebook that builds a campaign from nothing"
      onClick={() => openNotebook(TOUR)}
    >
      <BookOpen /> Tour
    </button>
  );
}
