// The window's shell: the sidebar, and the page or the runs that the address names. It is the top layer, and the
// only one that knows every page. A fault in one part is caught there, and leaves the others on the screen.
import "./app.css";
import { type ComponentType, type ReactNode } from "react";
import { Commands } from "./commands/commands.tsx";
import { useWindowCommands } from "../kit/window-commands.ts";
import { useQuery } from "../connection/use-query.ts";
import { useWorkspace, WorkspaceContext } from "../connection/workspace.ts";
import { ConnectionLost, RemoteName } from "./connection-notices.tsx";
import { FileDrop } from "./imports/file-drop.tsx";
import { titleClippedText } from "../kit/clipped-text.ts";
import { Empty } from "../kit/empty.tsx";
import { FaultBoundary } from "../kit/problem.tsx";
import { Pane, Split } from "../kit/split.tsx";
import { Launcher } from "./launcher/launcher.tsx";
import logo from "./logo.svg";
import { PAGES, type WindowPage } from "../pages/pages.ts";
import { RunList } from "./run-list/run-list.tsx";
import { Runs } from "./runs-on-demand.ts";
import { goTo, openPage, useView } from "../model/view-store.ts";
import { Attention } from "./attention/attention.tsx";

/** The runs get the rest. */
const SIDEBAR_SHARES = { launcher: 38, files: 12 };

interface Props {
  /** Notebooks and source files. An exported page has none, and so does not carry the editor. */
  files?: { List: ComponentType; pages: Pick<WindowPage, "id" | "Component">[] } | undefined;
  /** In place of the whole workbench. */
  children?: ReactNode;
}

export function App({ files, children }: Props): ReactNode {
  const { data: workspace } = useQuery("workspace", []);
  return (
    <div className="app" onPointerOver={titleClippedText}>
      <ConnectionLost />
      {workspace && (
        <WorkspaceContext value={workspace}>{children ?? <Workbench files={files} />}</WorkspaceContext>
      )}
    </div>
  );
}

function Workbench({ files }: Props): ReactNode {
  const workspace = useWorkspace();
  const runs = useView((view) => view.runs);
  const page = useView((view) => [...PAGES, ...(files?.pages ?? [])].find(({ id }) => id === view.page));
  useWindowCommands(
    PAGES.map(({ id, label }) => ({ group: "Window", title: `Go to ${label}`, run: () => openPage(id) })),
  );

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
            <Attention />
          </header>
          <RemoteName />
          {!workspace.exported && (
            <nav className="page-links" aria-label="Pages">
              {PAGES.map(({ id, label, icon: Icon }) => (
                <button
                  key={id}
                  aria-pressed={id === page?.id}
                  onClick={() => (id === page?.id ? goTo({ page: null }) : openPage(id))}
                >
                  <Icon /> {label}
                </button>
              ))}
              <FileDrop />
            </nav>
          )}
          <Split name="sidebar" orientation="vertical" fitted={SIDEBAR_SHARES}>
            {!workspace.exported && (
              <Pane id="launcher" defaultSize={130} minSize={80} groupResizeBehavior="preserve-pixel-size">
                <FaultBoundary>
                  <Launcher />
                </FaultBoundary>
              </Pane>
            )}
            {files && (
              <Pane id="files" defaultSize={56} minSize={28} groupResizeBehavior="preserve-pixel-size">
                <files.List />
              </Pane>
            )}
            <Pane id="runs" minSize={80}>
              <FaultBoundary>
                <RunList onRead={Runs.fetch} />
              </FaultBoundary>
            </Pane>
          </Split>
          <Commands />
        </aside>
      </Pane>
      <Pane id="main" minSize="40%">
        <main className="fill">
          <FaultBoundary key={page?.id ?? runs.join("/")}>
            {page ? (
              <page.Component />
            ) : runs.length > 0 ? (
              <Runs ids={runs} />
            ) : (
              <Empty title="No run is open">
                Start a campaign on the left, or open a run from the list. A run that you start in a terminal
                with <code>flowscope run</code> appears there as it goes.
              </Empty>
            )}
          </FaultBoundary>
        </main>
      </Pane>
    </Split>
  );
}
