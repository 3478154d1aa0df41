import "./history-dialog.css";
import { useQuery } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import type { VersionCell } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { queryClient } from "../../connection/query-client.ts";
import { Dialog } from "../../kit/dialog.tsx";
import { formatCount, formatTime } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { useActions, useNotebook } from "./model/cell-actions.ts";

const MAX_SHOWN_CHARACTERS = 20_000;

/** The notebook's earlier versions, and what each has that the present one lacks. */
export function HistoryDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { client } = useActions();
  const { file } = client;
  const versions = useQuery(
    { queryKey: ["history", file], queryFn: () => host.notebookHistory(file), gcTime: 0 },
    queryClient,
  );
  const [chosen, choose] = useState<string>();
  const version = chosen ?? versions.data?.[0]?.id;
  const cells = useQuery(
    {
      queryKey: ["history", file, version],
      queryFn: () => host.notebookVersion(file, version ?? ""),
      enabled: version !== undefined,
      gcTime: 0,
    },
    queryClient,
  );
  const restore = (): void => {
    client.act({ t: "restore", version: version ?? "" });
    onClose();
  };
  return (
    <Dialog label="Earlier versions" className="history-dialog" onClose={onClose}>
      <h2>Earlier versions</h2>
      <p className="muted">
        {versions.data?.length === 0
          ? "There are none yet. One is kept every few minutes while you edit, and before anything replaces your work."
          : "Restoring one keeps the present version in this list."}
      </p>
      {version !== undefined && (
        <div className="history-panes">
          <div className="history-list scroll" role="group" aria-label="Versions">
            {versions.data?.map(({ id, time, reason }) => (
              <button key={id} aria-pressed={id === version} onClick={() => choose(id)}>
                {formatTime(time)} <span className="muted">{reason}</span>
              </button>
            ))}
          </div>
          <section className="history-cells scroll" aria-label="Cells that differ" tabIndex={0}>
            {cells.data && <Differences cells={cells.data} />}
          </section>
        </div>
      )}
      <Problem>{(versions.error ?? cells.error)?.message}</Problem>
      <footer>
        <button className="button" onClick={onClose}>
          Close
        </button>
        <button className="button primary" disabled={!cells.data} onClick={restore}>
          Restore this version
        </button>
      </footer>
    </Dialog>
  );
}

function Differences({ cells }: { cells: VersionCell[] }): ReactNode {
  const present = useNotebook((state) => state.cells);
  const outputsNow = new Map(
    [...present.values()].map(({ source, outputs }) => [source.trim(), outputs.length]),
  );
  const differing = [...cells.entries()].filter(
    ([, { source, outputs }]) => outputs > (outputsNow.get(source.trim()) ?? -1),
  );
  return (
    <>
      <p className="muted">
        It has {formatCount(cells.length, "cell")}, and the notebook now has {present.size}.{" "}
        {differing.length === 0 ? "All of its text is still there." : "These have changed or gone:"}
      </p>
      {differing.map(([position, { source, outputs }]) => (
        <div key={position}>
          <h3>
            Cell {position + 1}
            {outputs > 0 && <span className="muted">, with {formatCount(outputs, "output")}</span>}
          </h3>
          <pre>
            {source.length > MAX_SHOWN_CHARACTERS ? `${source.slice(0, MAX_SHOWN_CHARACTERS)}…` : source}
          </pre>
        </div>
      ))}
    </>
  );
}
