// A page fills the main area: the open runs, the run table, a notebook or a source file. Each one's code is
// fetched on demand. An exported file has only the runs, so its build replaces this list with an empty one.
import { Table2, type LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import { onDemand } from "../kit/on-demand.tsx";

/** What takes the whole main area and belongs to no run. Each has a button in the sidebar. */
export interface WindowPage {
  id: string;
  label: string;
  icon: LucideIcon;
  Component: ComponentType;
}

export const PAGES: WindowPage[] = [
  {
    id: "runs",
    label: "Run table",
    icon: Table2,
    Component: onDemand(async () => (await import("./run-table/run-table-page.tsx")).RunTablePage),
  },
];
