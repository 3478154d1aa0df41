import "./app.css";
import { useEffect, type ReactNode } from "react";
import { useConnection } from "./host/connection.ts";
import { useQuery } from "./host/use-query.ts";
import { useWorkspace, WorkspaceContext } from "./host/workspace.ts";
import { Empty } from "./kit/empty.tsx";
import { Pane, Split } from "./kit/split.tsx";
import { Launcher } from "./launcher/launcher.tsx";
import logo from "./logo.svg";
import { RunList } from "./run-list/run-list.tsx";
import { RunsView } from "./runs/runs-view.tsx";
import { clearSelection, useView } from "./view/store.ts";

export function App(): ReactNode {
  const { data: workspace } = useQuery("workspace", []);
  const lost = useConnection((connection) => connection.state === "lost");
  return (
    <div className="app">
      {lost && (
        <p className="connection-lost" role="alert">
          The connection to Flowscope is lost, and what you see may be old. Trying again… If Flowscope was
          restarted, open the new address that it printed.
        </p>
      )}
      {workspace && (
        <WorkspaceContext value={workspace}>
          <Workbench />
        </WorkspaceContext>
      )}
    </div>
  );
}

function Workbench(): ReactNode {
  const workspace = useWorkspace();
  const runs = useView((view) => view.runs);
  useEffect(() => {
    document.title = `${workspace.name} – Flowscope`;
    const onKey = (event: KeyboardEvent): void => {
      if (event.key === "Escape" && !document.querySelector("dialog[open], :popover-open")) clearSelection();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [workspace.name]);

  return (
    <Split name="window" orientation="horizontal">
      <Pane id="sidebar" defaultSize={256} minSize={200} groupResizeBehavior="preserve-pixel-size">
        <aside className="sidebar" aria-label="Workspace">
          <header className="brand">
            <img src={logo} alt="" width={20} height={20} />
            <h1>Flowscope</h1>
            <span className="muted clip" title={workspace.path}>
              {workspace.name}
            </span>
          </header>
          <Split name="sidebar" orientation="vertical">
            <Pane id="launcher" defaultSize={440} minSize={130} groupResizeBehavior="preserve-pixel-size">
              <Launcher />
            </Pane>
            <Pane id="runs" minSize={80}>
              <RunList />
            </Pane>
          </Split>
        </aside>
      </Pane>
      <Pane id="main" minSize="40%">
        <main className="fill">
          {runs.length > 0 ? (
            <RunsView key={runs.join("/")} ids={runs} />
          ) : (
            <Empty title="No run is open">
              Start a campaign on the left, or open a run from the list. A run that you start in a terminal
              with <code>flowscope run</code> appears there as it goes.
            </Empty>
          )}
        </main>
      </Pane>
    </Split>
  );
}
