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

export const RUN_VIEWS: [RunView, ...RunView[]] = [
  { id: "overview", label: "Overview", Component: OverviewView },
  { id: "graph", label: "Graph", Component: GraphView },
  { id: "tasks", label: "Tasks", Component: TasksView },
  { id: "timeline", label: "Timeline", wide: true, Component: TimelineView },
  { id: "spans", label: "Spans", Component: SpansView },
  { id: "calls", label: "Model calls", Component: ModelCallsView },
  { id: "files", label: "Files", wide: true, Component: FilesView },
  {
    id: "differences",
    label: "Differences",
    offered: (columns) => columns.length > 1,
    Component: DifferencesView,
  },
];
