// The sidebar's list of notebooks and campaigns' sources. The host gives no notice of new files, so the list
// polls.
import "./file-list.css";
import { BookOpen, FileCode, NotebookText, Plus } from "lucide-react";
import { useState, type FormEvent, type ReactNode } from "react";
import { queryOptions, useQuery } from "@tanstack/react-query";
import type { NotebookLanguage } from "../../../engine/host/protocol.ts";
import { queryClient } from "../../connection/query-client.ts";
import { useWindowCommands } from "../../kit/window-commands.ts";
import { host, useConnection } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { FormFooter } from "../../kit/form-footer.tsx";
import { useView } from "../../model/view-store.ts";
import { openNotebook, openSource } from "../../model/open-file.ts";

const TOUR = "notebooks/tour.ts";
const MIN_SEARCH_REST_MS = 4000;
/** On a large or slow file system it searches less often. */
const REST_PER_SEARCH = 50;

const FILES = queryOptions({
  queryKey: ["files"],
  async queryFn() {
    const began = performance.now();
    const [notebooks, campaigns] = await Promise.all([host.notebookFiles(), host.campaignFiles()]);
    const restMs = (performance.now() - began) * REST_PER_SEARCH;
    return { notebooks, campaigns: campaigns.filter((file) => !notebooks.includes(file)), restMs };
  },
  refetchInterval: ({ state }) => Math.max(MIN_SEARCH_REST_MS, state.data?.restMs ?? 0),
});

/** The workspace's notebooks, and its campaigns' sources. */
export function FileList(): ReactNode {
  const connected = useConnection(({ state }) => state === "open");
  const { data } = useQuery({ ...FILES, enabled: connected }, queryClient);
  const { notebooks = [], campaigns = [] } = data ?? {};
  const current = useView(({ page, params }) => (page === null ? undefined : params.file));
  const [naming, setNaming] = useState(false);
  const entries = [
    ...notebooks.map((file) => ({ file, Icon: NotebookText, open: () => openNotebook(file) })),
    ...campaigns.map((file) => ({
      file,
      Icon: FileCode,
      open: () => void host.campaignSource(file).then(openSource, () => openSource(file)),
    })),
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
    const form = new FormData(event.currentTarget);
    perform(async () => {
      const file = await host.createNotebook(
        form.get("name") as string,
        form.get("language") as NotebookLanguage,
      );
      onClose();
      openNotebook(file);
      await queryClient.invalidateQueries(FILES);
    });
  };
  return (
    <Dialog label="New notebook" className="notebook-name" onClose={onClose}>
      <form onSubmit={onSubmit}>
        <h2>New notebook</h2>
        <input name="name" aria-label="Name" placeholder="analysis.ipynb" autoComplete="off" required />
        <select name="language" aria-label="Language">
          <option value="typescript">TypeScript</option>
          <option value="python">Python</option>
        </select>
        <p className="muted">
          A name in .ipynb keeps the outputs. One in .ts or .py is plain text in that language, which diffs
          well.
        </p>
        <FormFooter action="Create" disabled={busy} error={error} onCancel={onClose} />
      </form>
    </Dialog>
  );
}

export function TourButton(): ReactNode {
  // The list of files does the searching.
  const { data } = useQuery({ ...FILES, enabled: false }, queryClient);
  if (!data?.notebooks.includes(TOUR)) return null;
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
