import { createRoot } from "react-dom/client";
import { IN_CELL } from "../model/view-store.ts";
import { App } from "./app.tsx";
import { EmbeddedRuns } from "./embedded-runs.tsx";
import { FILES } from "./file-pages.ts";

export function mount(): void {
  createRoot(document.getElementById("root") as HTMLElement).render(
    IN_CELL ? (
      <App>
        <EmbeddedRuns />
      </App>
    ) : (
      <App files={FILES} />
    ),
  );
}
