import { onDemand } from "../kit/on-demand.tsx";
import { FileList } from "./file-list/file-list.tsx";

/** The editor is half of the window's code, so it is fetched when a file is first opened. */
export const FILES = {
  List: FileList,
  pages: [
    {
      id: "notebook",
      Component: onDemand(async () => (await import("../pages/notebook/notebook-page.tsx")).NotebookPage),
    },
    {
      id: "source",
      Component: onDemand(async () => (await import("../pages/notebook/source-page.tsx")).SourcePage),
    },
  ],
};
