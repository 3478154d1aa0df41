// A view is one tab of the inspector. It arranges panes for the open runs' columns, and imports no other view. To
// add one, give it a folder here and a line in `RUN_VIEWS`.
import type { ComponentType } from "react";
import { DifferencesView } from "./differences/differences-view.tsx";
import { FilesView } from "./files/files-view.tsx";
import { GraphView } from "./graph/graph-view.tsx";
import { ModelCallsView } from "./spans/model-calls-view.tsx";
import { SpansView } from "./spans/spans-view.tsx";
import { TasksView } from "./tasks/tasks-view.tsx";
import { TimelineView } from "./timeline/timeline-view.tsx";
import { onDemand } from "../kit/on-demand.tsx";
import type { Column } from "../model/column.ts";
import { OverviewView } from "./overview/overview-view.tsx";

/** One way to look at the open runs. It fills the room between their headers and the selection's details. */
export interface RunView {
  id: string;
  label: string;
  /** By default it is always offered. */
  offered?: (columns: Column[]) => boolean;
  /** It needs the whole width, so the details go below it. */
  wide?: boolean;
  Component: ComponentType<{ columns: Column[] }>;
}

/** A trace from elsewhere has spans and perhaps tasks, and a summary has only a result. */
const ranHere = (columns: Column[]): boolean => columns.some(({ present }) => !present.imported);
const hasSpans = (columns: Column[]): boolean =>
  columns.some(({ present }) => present.imported !== "summary");
const hasTasks = (columns: Column[]): boolean =>
  ranHere(columns) || columns.some(({ present }) => Object.values(present.tasks).some(Boolean));

export const RUN_VIEWS: [RunView, ...RunView[]] = [
  {
    id: "overview",
    label: "Overview",
    offered: (columns) => hasTasks(columns) || !hasSpans(columns),
    Component: OverviewView,
  },
  { id: "graph", label: "Graph", offered: ranHere, Component: GraphView },
  { id: "tasks", label: "Tasks", offered: hasTasks, Component: TasksView },
  { id: "timeline", label: "Timeline", offered: hasSpans, wide: true, Component: TimelineView },
  { id: "spans", label: "Spans", offered: hasSpans, Component: SpansView },
  { id: "calls", label: "Model calls", offered: hasSpans, Component: ModelCallsView },
  { id: "files", label: "Files", offered: ranHere, wide: true, Component: FilesView },
  {
    id: "differences",
    label: "Differences",
    offered: (columns) => columns.length > 1,
    Component: DifferencesView,
  },
  {
    id: "conversation",
    label: "Conversation",
    offered: (columns) => columns.some(({ present }) => present.hasMessages),
    // It brings Markdown and maths, which no other view needs.
    Component: onDemand(async () => (await import("./conversation/conversation-view.tsx")).ConversationView),
  },
];

/** The view that is wanted, if these runs offer it, and else the one that shows what they have. */
export function shownView(offered: RunView[], wanted: string | null): RunView {
  const found = [wanted, "overview", "spans"].map((id) => offered.find((view) => view.id === id));
  return found.find(Boolean) ?? RUN_VIEWS[0];
}
