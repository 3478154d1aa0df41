import "./kit/theme.css";
import "./kit/kit.css";
import { createRoot } from "react-dom/client";
import { App } from "./app/app.tsx";
import { connect } from "./connection/connection.ts";
import { FILES } from "./app/file-pages.ts";
import { IN_CELL, EmbeddedRuns } from "./app/embedded-runs.tsx";

connect();
createRoot(document.getElementById("root") as HTMLElement).render(
  IN_CELL ? (
    <App>
      <EmbeddedRuns />
    </App>
  ) : (
    <App files={FILES} />
  ),
);
