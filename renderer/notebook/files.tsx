import { lazy, Suspense, type ComponentType } from "react";
import { FileList } from "./file-list.tsx";

/** The editor is half of the window's code, so it is fetched when a file is first opened. */
function onDemand(load: () => Promise<{ default: ComponentType }>): ComponentType {
  const Page = lazy(load);
  return () => (
    <Suspense>
      <Page />
    </Suspense>
  );
}

export const FILES = {
  List: FileList,
  pages: [
    { id: "notebook", Component: onDemand(() => import("./notebook-page.tsx")) },
    { id: "source", Component: onDemand(() => import("./source-page.tsx")) },
  ],
};
